import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import DeliveryError
from bots.insights import outdated
from bots.ledger import records
from bots.ledger.tables import Kind, State
from rag.exchange import Citation, Question, Reply
from rag.quotation import quotation
from tests.bots.insights.shop import (
    IN_TEAM,
    PAGES,
    REFUND,
    SHIPPING,
    SHORTER_REFUNDS,
    TEAM,
    WRAP,
    WRAP_PAGE,
)


@pytest.fixture
async def asked(shop):
    await shop.start()
    question = await shop.ask(REFUND, "answered")
    await shop.work()
    return question


async def test_a_changed_fact_is_shown_to_staff_and_corrected_once(shop, asked):
    office = shop.office
    await shop.start()
    await shop.ask(REFUND, "answered", user="UBOB")
    await shop.ask(SHIPPING, "answered")
    await shop.sync(SHORTER_REFUNDS)
    await shop.work()
    flagged = shop.report().outdated
    assert [(one.question, one.doc_id) for one in flagged] == [(REFUND, "refunds.md")] * 2
    assert flagged[1].link == asked.link
    [card] = shop.cards("correct")
    assert card.post.text.index("30 days") < card.post.text.index("14 days")
    assert not office.platform.edits
    await asyncio.gather(*(office.click(card, "correct", user=u) for u in ("USTAFF", "UADMIN")))
    first, _ = office.platform.edits
    assert f"Corrected on {office.now().date()}" in first.text
    assert "14 days" in first.text
    assert "30 days" not in first.text
    assert shop.report().outdated == ()


async def test_harmless_edits_flag_nothing_and_a_renamed_file_is_still_watched(shop, asked):
    moved = PAGES["refunds.md"].replace("\n\n", "\n\n## The deadline\n\n")
    await shop.sync({"refunds.md": moved.replace("request", "reqeust")})
    await shop.sync({"refunds.md": None, "money-back.md": moved})
    assert shop.report().outdated == ()
    assert shop.told_staff == ""
    await shop.sync({"money-back.md": moved.replace("30", "14")})
    assert "14 days" in shop.report().outdated[0].new


async def test_a_flag_goes_when_the_fact_comes_back(shop, asked):
    await shop.sync({"refunds.md": None})
    assert [one.new for one in shop.report().outdated] == [""]
    await shop.sync({"returns.md": PAGES["refunds.md"]})
    assert shop.report().outdated == ()


async def test_a_correction_is_itself_watched(shop):
    await shop.start(auto_correct=True)
    await shop.start(auto_correct=True)
    await shop.ask(REFUND, "answered")
    for pages in (SHORTER_REFUNDS, PAGES, {"refunds.md": None}):
        await shop.sync(pages)
        await shop.work()
    shorter, back, gone = shop.office.platform.edits
    assert "14 days" in shorter.text
    assert "30 days" in back.text
    assert gone.text.startswith("**Withdrawn on")
    assert "days" not in gone.text


async def test_an_answer_written_during_the_sync_is_checked_too(shop, asked):
    stale = await shop.office.answerer.answer(Question(REFUND))
    await shop.sync(SHORTER_REFUNDS)
    with shop.office.ledger.write() as db:
        record = records.add(db, shop.office.message("Late"), Kind.DIRECT)
        records.store_reply(db, record.id, stale, shop.office.now(), state=State.POSTED)
    await shop.work()
    assert {one.question for one in shop.report().outdated} == {REFUND, "Late"}


async def test_answers_are_not_read_again_unless_their_own_facts_change(shop, asked, monkeypatch):
    shop.office.skew = timedelta(hours=1)
    await shop.sync(SHORTER_REFUNDS)
    read = []
    monkeypatch.setattr(outdated, "findings", lambda *arguments: read.append(arguments))
    await shop.sync(
        {"refunds.md": SHORTER_REFUNDS["refunds.md"] + "\n## More\n\nAsk us.", **WRAP_PAGE}
    )
    assert read == []
    assert len(shop.report().outdated) == 1


async def test_staff_may_leave_an_answer_until_the_fact_changes_again(shop, asked):
    await shop.sync(SHORTER_REFUNDS)
    await shop.office.click(shop.cards("correct")[0], "still_right", user="USTAFF")
    await shop.work()
    assert shop.report().outdated == ()
    await shop.sync({"refunds.md": PAGES["refunds.md"].replace("30", "7")})
    assert "7 days" in shop.cards("correct")[1].post.text


@pytest.mark.parametrize(("kind", "tries"), [("retry", 2), ("final", 1)])
async def test_a_refused_edit_stays_flagged(shop, monkeypatch, kind, tries):
    calls = []

    async def refuse(*arguments):
        calls.append(arguments)
        raise DeliveryError("No.", kind)

    monkeypatch.setattr(shop.office.platform, "edit", refuse)
    await shop.start(auto_correct=True)
    await shop.ask(REFUND, "answered")
    await shop.sync(SHORTER_REFUNDS)
    await shop.work()
    shop.office.skew = timedelta(minutes=6)
    await shop.work()
    assert len(calls) == tries
    assert len(shop.cards("correct")) == len(shop.report().outdated) == 1


async def test_a_correction_never_quotes_a_source_that_turned_internal(shop):
    await shop.start(auto_correct=True)
    await shop.sync(WRAP_PAGE, source="wiki")
    await shop.ask(WRAP, "answered")
    await shop.sync(
        {"wrap.md": WRAP_PAGE["wrap.md"].replace("3", "8")}, source="wiki", internal=True
    )
    [edit] = shop.office.platform.edits
    assert "$8" not in edit.text + shop.told_staff


async def test_internal_changes_are_shown_only_where_the_source_is_listed(shop):
    await shop.start(TEAM)
    await shop.sync(WRAP_PAGE, source="wiki", internal=True)
    await shop.ask(WRAP, "answered", **IN_TEAM)
    await shop.sync(
        {"wrap.md": WRAP_PAGE["wrap.md"].replace("3", "8")}, source="wiki", internal=True
    )
    [notice] = shop.cards("next_outdated")
    assert "wrap" not in shop.told_staff.lower()
    assert "$8" not in (await shop.office.click(notice, "next_outdated", user="USTAFF")).text
    for channel, is_shown in (("CHELP", False), ("CTEAM", True)):
        [card] = await shop.office.command("gaps", channel_id=channel)
        assert ("wrapping" in card.text) == is_shown
    await shop.work()
    assert "wrap" not in shop.told_staff.lower()


async def test_many_changes_do_not_flood_the_staff_channel(shop):
    await shop.start()
    pages = {
        f"{n}.md": f"# Model {n}\n\nThe Model {n} tent weighs {n}00 grams." for n in range(1, 9)
    }
    await shop.sync(pages)
    view = shop.index.view()
    with shop.office.ledger.write() as db:
        for name in pages:
            [passage] = view.document("docs", name)
            record = records.add(db, shop.office.message(name), Kind.DIRECT)
            reply = Reply(
                "document", "answered", passage.text, (Citation(1, passage, passage.text),)
            )
            records.store_reply(db, record.id, reply, shop.office.now(), state=State.POSTED)
    await shop.sync({name: text.replace("00", "50") for name, text in pages.items()})
    assert len(shop.cards("correct")) == 5
    [shown] = shop.cards("next_outdated")
    assert "3 more" in shown.post.text
    seen = set()
    while any(button.action == "next_outdated" for button in shown.post.buttons):
        shown = replace(shown, post=await shop.office.click(shown, "next_outdated", user="USTAFF"))
        seen.add(shown.post.text)
    assert len(seen) == 8


async def test_staff_can_retract_any_answer(shop, asked):
    office = shop.office
    [answer] = office.replies(asked)
    assert not (await office.click(answer, "why")).buttons
    why = replace(answer, post=await office.click(answer, "why", user="USTAFF"))
    revision = shop.approved.revision()
    assert "Retracted" in (await office.click(why, "retract", user="USTAFF")).text
    assert "already" in (await office.click(why, "retract", user="USTAFF")).text
    [edit] = office.platform.edits
    assert "30 days" not in edit.text
    assert shop.approved.revision() != revision
    await shop.sync(SHORTER_REFUNDS)
    assert shop.report().outdated == ()


async def test_a_correction_says_its_news_once_and_drops_what_contradicts_it(shop):
    office = shop.office
    pages = {
        "eu.md": "# In Europe\n\nYou can request a refund within 30 days of delivery.\n",
        "faq.md": "# FAQ\n\nMoney is only paid back in the first 30 days.\n",
    }
    await shop.start()
    await shop.sync(pages)
    asked = await shop.ask(REFUND, "answered")
    view = shop.index.view()
    documents = {doc_id: view.document(source, doc_id)[0] for source, doc_id in view.documents()}
    cited = [documents[name] for name in ("refunds.md", *pages, "payment.md")]
    text, citations = quotation([(passage, passage.text) for passage in cited])
    with office.ledger.write() as db:
        record = records.by_key(db, records.key_of(asked.place, asked.id))
        records.set_columns(db, record.id, answer=text)
        records.replace_citations(db, record.id, citations)
    await shop.sync(SHORTER_REFUNDS | {"eu.md": pages["eu.md"].replace("30", "14")})
    await office.click(shop.cards("correct")[0], "correct", user="USTAFF")
    [edit] = office.platform.edits
    assert edit.text.count("They now say") == 1
    assert "30 days" not in edit.text and "Visa" in edit.text
