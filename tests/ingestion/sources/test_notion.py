import pytest

from ingestion.sources.base import Failed, Private, Skipped, Unchanged
from ingestion.sources.spec import parse_source
from tests.standins.http import Response, rate_limit
from tests.standins.notion import Notion, block, run


@pytest.fixture
def notion():
    with Notion() as notion:
        notion.add("refunds", "Refunds", block("paragraph", "Refunds take 7 days."))
        secret = block("synced_block", children=[block("paragraph", "Code OTTER.")])
        notion.add("staff", "Layoff plan", secret, published=False)
        shared = block("synced_block", children=[block("paragraph", "We ship daily.")])
        notion.add("shipping", "Shipping", shared)
        yield notion


@pytest.fixture
def read(notion, read_source):
    return lambda env=notion.environment, **more: read_source(notion.location, env=env, **more)


def test_only_published_pages_are_read_unless_the_source_is_internal(notion, read):
    notion.fail("/v1/search", rate_limit(), times=1)
    reading = read()
    assert reading.is_complete
    assert reading.documents.keys() == {"refunds", "shipping"}
    assert reading.documents["refunds"].url == "https://shop.notion.example/refunds"
    assert reading.reasons(Private) == {"staff": "not published to the web"}
    assert not any("staff" in path for path in notion.paths)
    staff = read(internal=True).documents["staff"]
    assert (staff.text, staff.url) == ("Code OTTER.", "https://www.notion.example/staff")


def test_blocks_keep_their_meaning(notion, read):
    rows = [("Plan", "Price"), ("Pro", "$9 <b>")]
    table = [block("table_row", cells=[[run(cell)] for cell in row]) for row in rows]
    notion.add(
        "plans",
        "Plans",
        block("heading_1", "Prices"),
        block("paragraph", run("$20", strikethrough=True), " ", run("now", "https://a.test/")),
        block("numbered_list_item", "Open it", children=[block("bulleted_list_item", "twice")]),
        block("numbered_list_item", "Pay"),
        block("table", children=table, has_column_header=True),
        block("toggle", "Can I cancel?", children=[block("paragraph", "At any time.")]),
        block("code", "if a < b:\n    go()"),
        block("child_page", title="A private child"),
        block("meeting_notes"),
        Answer={"type": "rich_text", "rich_text": [run("From a database.")]},
    )
    reading = read()
    text = reading.documents["plans"].text
    for part in (
        "**Answer:** From a database.",
        "## Prices",
        "~~$20~~ [now](https://a.test/)",
        "1. Open it\n   - twice\n2. Pay",
        "| Plan | Price |\n| --- | --- |\n| Pro | $9",
        "Can I cancel?",
        "At any time.",
        "```\nif a < b:\n    go()\n```",
    ):
        assert part in text
    assert "private child" not in text
    assert list(reading.reasons(Skipped)) == ["plans, meeting_notes block"]


def test_a_published_page_gives_away_nothing_of_a_private_one(notion, read):
    notion.add(
        "faq",
        "FAQ",
        block("synced_block", synced_from={"block_id": "staff-0"}),
        block("synced_block", synced_from={"block_id": "shipping-0"}),
        block("paragraph", run("Layoff plan", mention="staff"), run("Refunds", mention="refunds")),
    )
    reading = read()
    text = "We ship daily.\n\n…[Refunds](https://shop.notion.example/refunds)"
    assert reading.documents["faq"].text == text
    assert reading.reasons(Skipped).keys() == {"faq, synced block", "faq, mention"}


def test_a_rows_status_must_be_a_public_one(notion, read):
    for status in ("Published", "In review"):
        field = {"type": "status", "status": {"name": status}}
        notion.add(status[:2], "A row", block("paragraph", "Text."), Status=field)
    reading = read()
    assert "Pu" in reading.documents and "In review" in reading.reasons(Private)["In"]


@pytest.mark.parametrize("change", [{"public_url": None}, {"in_trash": True}, None])
def test_a_page_that_is_hidden_is_withdrawn(notion, read, change):
    first = read()
    notion.pages["refunds"].update(change) if change else notion.pages.pop("refunds")
    assert "refunds" in read(after=first).reasons(Private)


def test_a_page_that_the_search_misses_or_that_fails_stays(notion, read):
    first = read()
    notion.unsearchable.add("refunds")
    notion.fail("/blocks/shipping", Response(503))
    second = read(after=first)
    assert second.of(Unchanged) == [Unchanged("refunds")]
    assert list(second.reasons(Failed)) == ["shipping"]


@pytest.mark.parametrize("env", [{}, {"NOTION_TOKEN": "ntn_wrong-token"}])
def test_a_missing_or_wrong_token_is_named(read, env):
    assert "NOTION_TOKEN" in read(env).error


def test_the_address_may_be_left_out():
    assert parse_source("notion:").location == "notion:https://api.notion.com"


def test_a_row_keeps_its_properties_but_not_those_for_insiders(notion, read):
    values = {
        "Seats": ("number", 0),
        "Sale": ("date", {"start": "2026-03-01", "end": "2026-03-09"}),
        "Form": ("url", "https://a.test/form"),
        "Plan": ("select", {"name": "Pro"}),
        "Empty": ("number", None),
        "Internal notes": ("rich_text", [run("Code OTTER.")]),
    }
    fields = {name: {"type": kind, kind: value} for name, (kind, value) in values.items()}
    callout = block("callout", "Refunds", icon={"type": "emoji", "emoji": "❌"})
    notion.add("row", "A row", callout, **fields)
    tags = {"type": "multi_select", "multi_select": [{"name": "Fees"}, {"name": "Internal"}]}
    notion.add("tagged", "Another", callout, Tags=tags)
    reading = read()
    text = reading.documents["row"].text
    for part in ("Seats:** 0", "2026-03-01 – 2026-03-09", "a.test/form", "Pro", "❌ Refunds"):
        assert part in text
    assert "OTTER" not in text and "Empty" not in text
    assert reading.reasons(Skipped)["row, property Internal notes"] == "named as not public"
    assert reading.reasons(Private)["tagged"] == "marked Tags: Fees, Internal"
    assert "OTTER" in read(internal=True).documents["row"].text
