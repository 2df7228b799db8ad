"""The reply that offers articles, and the buttons that show their excerpts."""

import asyncio
from dataclasses import replace

import pytest

from bots.contract import Basis, File, Place, Post
from bots.desk.door import WithheldError
from rag.nodes.replies import unsure_reply
from rag.search.results import Found
from tests.bots.desk.office import REFUNDS

MARGINS = replace(REFUNDS, source="wiki", doc_id="margins.md", title="Margins", text="It is 42%.")
PAGES = {"margins.md": f"# Margins\n\n{MARGINS.text}", "hours.md": "# Hours\n\nNine to five."}
LISTED = "channels.CHELP.internal_sources = ['wiki']\n"


async def offered(office, *related, **start):
    office.answerer.reply = unsure_reply(Found("", related, "", related), "en")
    await office.start(**start)
    return office.replies(await office.say())[0]


async def test_an_articles_button_shows_its_excerpt_also_after_a_restart(office):
    long = replace(MARGINS, title="A very long title " * 9)
    sent = await offered(office, REFUNDS, long, replace(long, doc_id="other.md"))
    assert [button.action for button in sent.post.buttons] == [*["excerpt"] * 3, "why", "human"]
    assert all(len(button.label) <= 75 for button in sent.post.buttons)
    await office.restart()
    await office.click(sent, "excerpt", user="UBOB")
    assert "opened" not in office.rows()[0].related[0]
    shown = await office.click(sent, "excerpt")
    assert (shown.text, shown.sources[0].url) == (f"> {REFUNDS.text} [1]", REFUNDS.url)
    assert [button.action for button in shown.buttons] == ["helpful", "unhelpful"]
    assert [one.get("opened") for one in office.rows()[0].related] == [True, None, None]
    elsewhere = await office.click(sent, "excerpt", place=Place("slack", "CB"))
    assert REFUNDS.text not in elsewhere.text


@pytest.mark.parametrize("change", ["turns internal", "is unlisted", "is removed"])
async def test_an_excerpt_is_checked_when_it_is_asked_for(office, index_pages, change):
    is_listed = change == "is unlisted"
    index = await asyncio.to_thread(index_pages, PAGES, source="wiki", internal=is_listed)
    sent = await offered(office, MARGINS, toml=LISTED * is_listed, library=index)
    assert "42%" in (await office.click(sent, "excerpt")).text
    pages = {"margins.md": None} if change == "is removed" else PAGES
    await asyncio.to_thread(index_pages, pages, source="wiki", internal=change != "is removed")
    await office.restart("", library=index)
    assert "no longer available" in (await office.click(sent, "excerpt")).text


async def test_a_file_passes_the_same_check_as_a_post(office):
    file, listed = File("report.html", b"42%"), Place("slack", "CHELP")
    caption = Post("Report", basis=Basis(internal_sources=("wiki",)), otherwise=Post("Brief"))
    door = (await office.start(LISTED)).context.door
    await door.send_file(listed, file, caption)
    with pytest.raises(WithheldError):
        await door.send_file(Place("slack", "CB"), file, caption)
    assert office.platform.files == [(listed, file)]
