import asyncio
from dataclasses import replace

import pytest

from rag.drafts.writer import Writer
from rag.models.chat import ModelError
from rag.run import Run
from rag.text.catalogue import say
from tests.standins.openai import HANG, Status

QUESTION = "How many days do I have to request a refund?"
REFUNDS = "You have 7 days to request a refund."
GOOD = "You have 7 days to request a refund [1]."
YES = {"grounded": True, "relevant": True}
HELLO = [{"role": "user", "content": "Hello"}]


class Pauses:
    """Each pause between probes lasts until the test ends it."""

    def __init__(self):
        self._ends = asyncio.Queue()

    async def __call__(self, seconds):
        await self._ends.get()

    async def probe(self, until):
        self._ends.put_nowait(None)
        async with asyncio.timeout(30):
            while not until():
                await asyncio.sleep(0.005)


@pytest.mark.parametrize("failure", [HANG, Status(503), Status(401)], ids=["hang", "503", "401"])
async def test_a_failing_model_is_left_alone_until_a_probe_succeeds(
    graph_over, openai_server, failure
):
    bot, pauses, requests = graph_over(REFUNDS), Pauses(), openai_server.requests
    timeout = 0.5 if failure is HANG else 30
    model = openai_server.chat_model(timeout=timeout, retries=0, between_probes=pauses)
    bot.answerer.parts.writer, openai_server.default = Writer(model), failure
    replies = [await bot.ask(QUESTION) for _ in range(5)]
    assert all(REFUNDS in reply.text and not reply.model_answered for reply in replies)
    assert [reply.llm_calls for reply in replies] == [1, 1, 1, 0, 0]
    assert [reply.outage for reply in replies] == [None, None, *[model.outage] * 3]
    assert {reply.checks for reply in replies} == {
        (say("check_giveup", "en"), say("check_excerpt", "en"))
    }

    sent = len(requests)
    await pauses.probe(until=lambda: len(requests) > sent)
    assert (await bot.ask(QUESTION)).outage == replies[2].outage

    openai_server.script("OK", GOOD, YES)
    await pauses.probe(until=lambda: not model.outage)
    reply = await bot.ask(QUESTION)
    assert (reply.text, reply.outage, reply.model_answered) == (GOOD, None, True)
    assert not (await bot.ask(QUESTION)).model_answered


async def test_a_failing_judge_is_remembered_and_its_cause_kept_from_askers(
    graph_over, openai_server
):
    bot, openai_server.default = graph_over(REFUNDS, server=openai_server), GOOD
    judge = openai_server.chat_model(model="judge", api_key="sk-wrong")
    bot.answerer.parts.writer = replace(bot.answerer.parts.writer, judge=judge)
    replies = [await bot.ask(QUESTION) for _ in range(4)]
    assert [reply.llm_calls for reply in replies] == [2, 2, 2, 1]
    assert replies[-1].outage.cause.startswith("judge: ")
    assert "OPENAI_API_KEY" in replies[-1].log[-1]
    assert replies[-1].checks == (say("check_unjudged", "en"),)


@pytest.mark.parametrize(
    "replies",
    [[Status(400, error_code="content_filter")] * 4, [Status(500), Status(500), "Hi."] * 2],
)
async def test_refused_questions_and_scattered_failures_are_no_outage(openai_server, replies):
    model = openai_server.chat_model(retries=0)
    openai_server.script(*replies)
    for _ in replies:
        await asyncio.gather(model.complete(HELLO, Run()), return_exceptions=True)
        assert model.outage is None


def test_a_program_with_an_event_loop_for_each_question_recovers(openai_server):
    model = openai_server.chat_model(retries=0)
    for _ in range(3):
        with pytest.raises(ModelError):
            asyncio.run(model.complete(HELLO, Run()))
    assert model.outage
    openai_server.script("Hi.")
    assert asyncio.run(model.complete(HELLO, Run())).text == "Hi."
    assert model.outage is None


async def test_tools_quizzes_and_outside_answers_skip_it_too(converse, shelters, openai_server):
    chat = converse(shelters, openai_server.environment, CITEDESK_OUTSIDE="direct")
    while not (await chat.say("shelters in Northgate")).outage:
        assert len(openai_server.requests) < 3
    asked = ["shelters in Northgate", "How tall is the Eiffel Tower?", "quiz me on refunds"]
    chat.history, chat.memory = (), {}
    replies = [await chat.say(text) for text in asked]
    assert [(r.intent, r.llm_calls) for r in replies] == [("tool", 0), ("scope", 0), ("quiz", 0)]
