"""What leaves is checked as it leaves: against today's index, modes, pauses and erasures."""

import ast
import asyncio
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import update

import bots
from bots.contract import Basis, DeliveryError, Place
from bots.ledger import records, tables
from bots.ledger.erasure import forget_person
from rag.exchange import Citation, Reply
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, REFUNDS, until

SECRET = replace(REFUNDS, source="wiki", doc_id="margins.md", text="Our margin is 42%.")
INTERNAL = replace(ANSWER, text=SECRET.text, citations=(Citation(1, SECRET, SECRET.text),))
PAGES = {"margins.md": f"# Margins\n\n{SECRET.text}"}
LISTED = "channels.CHELP.internal_sources = ['wiki']\n"
SHADOW = "channels.CHELP.mode = 'shadow'\n"


async def waiting(office, text=QUESTION, **options):
    """Asks while the platform takes no posts."""
    office.platform.is_down, before = True, len(office.rows(tables.outbox))
    message = await office.send(text, **options)
    await until(lambda: len(office.rows(tables.outbox)) > before)
    return message


def as_released(office):
    """Stored posts as the first release wrote them."""
    with office.ledger.write() as db:
        for row in office.rows(tables.outbox):
            post = {k: v for k, v in row.post.items() if k not in ("basis", "otherwise")}
            db.execute(update(tables.outbox).filter_by(id=row.id).values(post=post))


@pytest.mark.parametrize("is_old", [False, True])
async def test_a_waiting_answer_whose_source_turns_internal_is_asked_again(
    office, index_pages, is_old
):
    index = await asyncio.to_thread(index_pages, PAGES, source="wiki", internal=False)
    await office.start(library=index)
    office.answerer.reply = INTERNAL
    question = await waiting(office)
    await office.stop()
    if is_old:
        as_released(office)
    await asyncio.to_thread(index_pages, PAGES, source="wiki", internal=True)
    office.answerer.reply, office.platform.is_down = NOT_FOUND, False
    await office.start(library=index)
    await office.settled()
    assert office.texts(question) == [NOT_FOUND.text]
    assert office.rows(tables.citations) == []


async def test_posts_that_the_first_release_stored_are_delivered(office):
    await office.start(LISTED)
    answered = await waiting(office, place={"channel_id": "CB"})
    await waiting(office, "I want to talk to a human", thread=answered)
    internal = await waiting(office, "What is our margin?")
    await waiting(office, "I want to talk to a human", thread=internal)
    await office.stop()
    as_released(office)
    office.platform.is_down = False
    await office.start(LISTED)
    await office.settled()
    assert office.texts(answered)[0] == office.texts(internal)[0] == ANSWER.text
    whole, brief = (sent.post for sent in office.staff_posts)
    assert QUESTION in whole.text and "margin" not in brief.text
    assert whole.ping == brief.ping == "SGROUP"


async def test_an_answer_that_never_passes_ends_as_a_notice(office, index_pages):
    await office.start(library=await asyncio.to_thread(index_pages, PAGES))
    office.answerer.reply = INTERNAL
    (text,) = office.texts(await office.say())
    assert "can't answer right now" in text


@pytest.mark.parametrize(
    ("mode", "mention", "posted", "drafted"),
    [
        ("off", True, 0, 0),
        ("shadow", True, 0, 1),
        ("mention", False, 0, 0),
        ("mention", True, 1, 0),
    ],
)
async def test_a_waiting_answer_obeys_todays_mode(office, mode, mention, posted, drafted):
    await office.start("channels.CHELP.mode = 'auto'")
    question = await waiting(office, mention=mention)
    await office.restart(f"channels.CHELP.mode = '{mode}'")
    await office.come_back()
    assert (len(office.replies(question)), len(office.staff_posts)) == (posted, drafted)


async def test_a_pause_holds_back_a_waiting_follow_up(office):
    await office.start()
    question = await office.say()
    record = await office.ledger.fetch(records.opening, question.place)
    office.platform.is_down = True
    assert await office.desk.host.follow_up(record, ANSWER, "News:", "gap")
    await office.command("pause")
    await office.restart()
    office.platform.is_down = False
    office.skew += timedelta(seconds=10)
    await office.send(thread=question)
    await until(lambda: len(office.replies(question)) > 1)
    assert "paused" in office.texts(question)[1]
    await office.command("resume")
    await office.settled()
    assert office.texts(question)[2].startswith("News:")
    assert office.rows()[0].posted == [f"ref:{record.key}"]


@pytest.mark.parametrize("mention", [False, True])
async def test_a_question_in_shadow_reaches_no_tool_and_no_search_engine(office, mention):
    await office.start(SHADOW)
    await office.say("how do I cancel order 1042?", mention=mention)
    (asked,) = office.answerer.asked
    assert asked.tools == asked.outside == frozenset()


async def test_only_what_the_asker_put_to_the_bot_may_leave(office):
    await office.start("channels.CHELP.mode = 'auto'")
    overheard = await office.say("How do I get Ann's refund?", mention=False)
    await office.say("and what about fees?", thread=overheard, user="UBOB")
    await office.say("and taxes?", thread=overheard, user="UBOB")
    await office.say("and for me?", thread=overheard)
    by_bob, by_ann = office.answerer.asked[2:]
    assert [turn.text for turn in by_bob.history if turn.own] == [
        "and what about fees?",
        ANSWER.text,
    ]
    assert len(by_ann.history) == 6 and not any(turn.own for turn in by_ann.history)


@pytest.mark.parametrize("is_listed", [False, True])
async def test_staff_see_what_is_internal_only_if_their_channel_lists_it(office, is_listed):
    staff = "channels.CSTAFF.internal_sources = ['wiki']\n" * is_listed
    await office.start(LISTED + SHADOW + staff)
    office.answerer.reply = INTERNAL
    question = await office.say("Is the Acme deal on?")
    await office.restart(LISTED + staff)
    (answer,) = office.replies(await office.say("Is the Acme deal on?"))
    await office.click(answer, "human")
    await office.settled()
    draft, card = (sent.post for sent in office.staff_posts)
    why = await office.click(answer, "why", user="USTAFF", place=Place("slack", "CSTAFF"))
    assert question.link in draft.text and card.ping == "SGROUP"
    assert ["42%" in post.text for post in (draft, card, why)] == [is_listed] * 3
    assert ["Acme" in post.text for post in (draft, card)] == [is_listed] * 2


async def test_forget_takes_words_out_of_a_waiting_hand_off_and_keeps_the_ping(office):
    await office.start()
    first = await office.say("Where is the parcel for Ann Example?")
    await waiting(office, "I want to talk to a human", thread=first, user="UBOB")
    await asyncio.to_thread(forget_person, office.ledger, "UANN")
    assert "Ann Example" not in repr(office.rows(tables.outbox))
    await office.come_back()
    assert [sent.post.ping for sent in office.staff_posts] == ["SGROUP"]
    assert "Ann Example" not in repr(office.staff_posts)


async def test_causes_are_for_staff(office):
    log = ("verify: giveup (The model refused the key. Check OPENAI_API_KEY)",)
    office.answerer.reply = Reply("document", "not_found", "Sorry.", log=log)
    await office.start()
    (notice,) = office.replies(await office.say())
    assert "OPENAI" not in (await office.click(notice, "why")).text
    assert "OPENAI" in (await office.click(notice, "why", user="USTAFF")).text


async def test_an_edit_is_checked_too(office, index_pages):
    index = await asyncio.to_thread(index_pages, PAGES, source="wiki", internal=True)
    office.answerer.reply = NOT_FOUND
    await office.start(library=index)
    record = await office.ledger.fetch(records.opening, (await office.say()).place)
    with pytest.raises(DeliveryError, match="no longer be shown"):
        await office.desk.host.edit_answer(record, INTERNAL, "Corrected.")
    assert office.platform.edits == []


async def test_an_adapter_is_not_told_what_a_post_rests_on(office):
    await office.start(SHADOW)
    await office.say()
    (draft,) = office.staff_posts
    assert (draft.post.basis, draft.post.otherwise) == (Basis(), None)


def test_nothing_but_the_door_is_given_a_platforms_means_of_posting():
    """mypy does the rest: a `Listener` has no `post`."""
    root = Path(bots.__file__).parent
    holders = {
        path.relative_to(root).as_posix()
        for path in [*root.glob("desk/**/*.py"), *root.glob("insights/**/*.py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.alias) and node.name.endswith("Platform")
    }
    assert holders == {"desk/door.py"}
