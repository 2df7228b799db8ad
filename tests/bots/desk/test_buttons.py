import asyncio
from dataclasses import replace

import pytest

from bots.contract import Place
from bots.ledger import tables
from rag.exchange import Citation, Turn
from tests.bots.desk.office import ANSWER, QUESTION, REFUNDS

LISTED = "channels.CHELP.internal_sources = ['wiki']\nchannels.D1.internal_sources = ['wiki']"
SECRET = replace(REFUNDS, source="wiki", doc_id="margins.md", text="Our margin is 42%.")
INTERNAL = replace(ANSWER, text=SECRET.text, citations=(Citation(1, SECRET, SECRET.text),))


async def answered(office, **options):
    return office.replies(await office.say(**options))[0]


async def test_each_person_has_one_vote_also_after_a_restart(office):
    await office.start()
    answer = await answered(office)
    await office.restart()
    await asyncio.gather(*(office.click(answer, "helpful") for _ in range(3)))
    await office.click(answer, "helpful", user="UBOB")
    assert "not helpful" in (await office.click(answer, "unhelpful")).text
    votes = [(vote.user_id, vote.helpful) for vote in office.rows(tables.votes)]
    assert votes == [("UANN", False), ("UBOB", True)]


async def test_buttons_of_an_erased_answer_reply_politely(office):
    await office.start()
    question = await office.say()
    await office.desk.deleted(question.place, question.id)
    for button in office.replies(question)[0].post.buttons:
        said = await office.click(office.replies(question)[0], button.action)
        assert "no longer stored" in said.text


async def test_two_sections_of_one_article_are_told_apart(office):
    cited = (REFUNDS, replace(REFUNDS, headings=("Fees",)), replace(SECRET, title="Margins"))
    citations = tuple(Citation(n, passage, passage.text) for n, passage in enumerate(cited, 1))
    office.answerer.reply = replace(ANSWER, citations=citations)
    await office.start()
    titles = [source.title for source in (await answered(office)).post.sources]
    assert titles == ["Refunds", "Refunds > Fees", "Margins"]


async def test_why_shows_quotes_queries_and_verdicts(office):
    await office.start()
    answer = await answered(office)
    why = (await office.click(answer, "why")).text
    for part in ("[Refunds](https://h.test/r)", "> Refunds take", "refund time", "was checked"):
        assert part in why
    assert "retrieve" not in why
    assert "retrieve" in (await office.click(answer, "why", user="USTAFF")).text
    assert "Refunds" not in (await office.click(answer, "why", place=Place("slack", "CB"))).text


@pytest.mark.parametrize(
    ("intent", "shown"),
    [("document", "> 1. Open **Billing**.\n> 2. Pay."), ("web", r"Open \*\*Billing\*\*. 2. Pay.")],
)
async def test_why_keeps_the_formatting_of_the_docs_only(office, intent, shown):
    cited = replace(ANSWER.citations[0], quote="1. Open **Billing**.\n2. Pay.")
    office.answerer.reply = replace(ANSWER, intent=intent, citations=(cited,))
    await office.start()
    assert shown in (await office.click(await answered(office), "why")).text


@pytest.mark.parametrize(
    ("place", "sources"),
    [
        ({}, {"wiki"}),
        ({"channel_id": "CB"}, set()),
        ({"external": True}, set()),
        ({"channel_id": "D1", "direct": True, "thread_id": ""}, set()),
    ],
)
async def test_internal_sources_are_searched_only_where_listed(office, place, sources):
    await office.start(LISTED)
    await office.say(place=place)
    assert office.answerer.asked[0].internal_sources == sources


@pytest.mark.parametrize("change", ["unlisted", "shared"])
async def test_history_memory_and_why_follow_a_channels_visibility(office, change):
    await office.start(LISTED)
    office.answerer.reply = replace(INTERNAL, memory={"quiz": SECRET.text})
    first = await office.say()
    (answer,) = office.replies(first)
    assert "42%" in (await office.click(answer, "why")).text
    if change == "unlisted":
        await office.restart("")
    else:
        first = replace(first, place=replace(first.place, external=True))
    await office.say("and last year?", thread=first)
    assert "42%" not in repr(office.answerer.asked[-1])
    assert "42%" not in (await office.click(answer, "why", place=first.place)).text


async def test_history_and_why_follow_a_source_that_turns_internal(office, index_pages):
    pages = {"margins.md": f"# Margins\n\n{SECRET.text}"}
    await office.start(library=index_pages(pages, source="wiki", internal=False))
    office.answerer.reply = INTERNAL
    first = await office.say()
    assert "42%" in (await office.click(office.replies(first)[0], "why")).text
    index_pages(pages, source="wiki", internal=True)
    await office.say("and last year?", thread=first)
    assert office.answerer.asked[-1].history == (Turn("user", QUESTION),)
    assert "42%" not in (await office.click(office.replies(first)[0], "why")).text
