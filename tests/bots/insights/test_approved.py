import subprocess
import sys
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.insights.approved import ApprovedStore
from bots.ledger import erasure
from bots.ledger.database import LedgerError
from rag.errors import UsageError
from rag.exchange import Question
from rag.text.durations import parse_lifetime
from tests.bots.insights.shop import IN_TEAM, SHORTER_REFUNDS, TEAM

OUTAGE = "Why does checkout fail with error 502?"
NOTICE = "Checkout fails with error 502 because our payment provider is down. Try again at noon."


async def is_used(shop, **options):
    [sent] = shop.office.replies(await shop.office.say(OUTAGE, **options))
    return "provider" in sent.post.text


async def test_it_is_used_at_once_survives_a_sync_and_can_be_removed(shop):
    office = shop.office
    await shop.start()
    thread = await office.say(OUTAGE)
    _, confirmation = await shop.approve(NOTICE, thread=thread)
    assert "in every channel" in confirmation.text
    [sent] = office.replies(await office.say(OUTAGE, user="UBOB"))
    assert [source.title for source in sent.post.sources] == ["Approved by staff"]
    await shop.sync(SHORTER_REFUNDS)
    assert await is_used(shop)
    assert shop.report().outdated == ()
    assert "#1 [Checkout fails" in (await office.command("approved"))[0].text
    assert "No approved answer" in (await office.command("approved remove 7"))[0].text
    await office.command("approved remove 1")
    assert not await is_used(shop)


async def test_it_expires(shop):
    await shop.start()
    await shop.approve(NOTICE, OUTAGE, "2h")
    assert await is_used(shop)
    shop.office.skew = timedelta(hours=2, seconds=1)
    assert not await is_used(shop)


@pytest.mark.parametrize(
    "place",
    [
        IN_TEAM["place"],
        {"channel_id": "CSTAFF"},
        {"channel_id": "DANN", "direct": True},
        {"channel_id": "CSHARED", "external": True},
    ],
)
async def test_it_keeps_the_visibility_of_its_channel(shop, place):
    await shop.start(TEAM + "[channels.CSHARED]\n")
    await shop.approve(NOTICE, OUTAGE, place=place)
    assert not await is_used(shop)
    assert await is_used(shop, place=place)
    assert not await is_used(shop)
    assert "Checkout" not in (await shop.office.command("approved"))[0].text


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (NOTICE, {"author": "UANN"}, "staff wrote"),
        (NOTICE, {"expires_in": "soon"}, "30m, 4h"),
        (" ", {}, "needs text"),
        ("x" * 4001, {}, "4,000"),
    ],
)
async def test_a_refusal_names_its_cause(shop, text, options, cause):
    await shop.start()
    _, refusal = await shop.approve(text, **options)
    assert cause in refusal.text
    assert ApprovedStore(shop.office.ledger).passages(Question(OUTAGE)) == []


async def test_it_goes_with_its_message_or_author_and_forgets_its_asker(shop):
    office = shop.office
    await shop.start()
    thread = await office.say(f"{OUTAGE} I am Zelda.", user="UZELDA")
    await shop.approve(NOTICE, thread=thread)
    other, _ = await shop.approve("Something else entirely.")
    await office.desk.deleted(other.place, other.id)
    shop.approved.revision()
    [passage] = shop.approved.passages(Question(OUTAGE))
    assert "Zelda" in passage.search_text
    assert await is_used(shop)
    erasure.forget_person(office.ledger, "UZELDA")
    assert await is_used(shop)
    assert not shop.stores("Zelda")
    assert shop.approved.passages(Question(OUTAGE))[0].headings == ()
    erasure.forget_person(office.ledger, "USTAFF")
    assert not await is_used(shop)


async def test_it_outlasts_an_outage_of_the_ledger(shop, reopen_ledger, monkeypatch):
    await shop.start()
    await shop.approve(NOTICE)
    store = ApprovedStore(ledger := reopen_ledger())
    revision = store.revision()

    def down():
        raise LedgerError("Down.")

    monkeypatch.setattr(ledger, "read", down)
    assert (store.revision(), len(store.passages(Question(OUTAGE)))) == (revision, 1)


@pytest.mark.parametrize(
    ("typed", "hours"), [("30m", 0.5), (" 4 Hours", 4), ("1.5d", 36), ("1w", 168), ("2시간", 2)]
)
def test_lifetimes(typed, hours):
    assert parse_lifetime(typed) == timedelta(hours=hours)


@given(st.from_regex(r"-?[0-9.]{0,12} ?[a-z]{0,2}", fullmatch=True))
def test_a_lifetime_is_positive_or_refused(typed):
    try:
        lifetime = parse_lifetime(typed)
    except UsageError:
        return
    assert lifetime > timedelta(0) if typed.strip() else lifetime is None


def test_without_a_ledger_none_is_made_and_its_libraries_stay_unloaded(tmp_path):
    script = (
        "import sys; from citedesk.settings import Settings; from citedesk.wiring import insights;"
        "from citedesk.wiring.approved import build_approved;"
        "s = Settings(); approved = build_approved(s); insights.after_sync(s);"
        "assert not (approved.revision() or approved.passages(None) or insights.build_gate(s));"
        "sys.exit('sqlalchemy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert list(tmp_path.iterdir()) == []
