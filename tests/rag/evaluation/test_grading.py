from dataclasses import replace

import pytest

from rag.evaluation.grading import UNKNOWN, Grade, Grader
from rag.evaluation.questions import Case
from rag.evaluation.scoring import Result, summarise
from rag.exchange import Citation, Question, Reply
from rag.models.chat import FAILURES_OF_AN_OUTAGE
from rag.passage import Passage
from tests.standins.openai import Status, prompt_of

PASSAGE = Passage("docs", "refunds.md", "Refunds", "Ask within 7 days.")
ANSWER = Reply("document", "answered", "Within 7 days [1].", (Citation(1, PASSAGE, ""),))
NOTICE = Reply("document", "not_found", "The docs don't say.")
WITHOUT_GOLD = Case("1", Question("How long?"))
WITH_GOLD = replace(WITHOUT_GOLD, answer="Seven days")
UNCOVERED = replace(WITHOUT_GOLD, answerable=False)


@pytest.fixture
def grader(openai_server):
    return Grader(openai_server.chat_model(retries=0))


def claims(*verdicts):
    return {"claims": [{"text": f"claim {n}", "verdict": v} for n, v in enumerate(verdicts)]}


@pytest.mark.parametrize(
    ("verdict", "faithfulness"),
    [
        (claims("supported", "Supported", "supported", "unsupported", "connecting"), 0.75),
        (claims("connecting"), 1),
        (claims(), 1),
        ('<think>{"claims": []}</think>```json\n{"claims": [{"verdict": "unsupported"}]}\n```', 0),
    ],
)
async def test_faithfulness_is_the_share_of_supported_facts(
    grader, openai_server, verdict, faithfulness
):
    openai_server.script(verdict)
    grade = await grader.grade(WITHOUT_GOLD, ANSWER)
    assert (grade.faithfulness, grade.correct, grade.unreadable) == (faithfulness, None, 0)
    assert PASSAGE.text in prompt_of(openai_server.requests[0])


async def test_some_replies_need_no_request(grader, openai_server):
    assert await grader.grade(WITHOUT_GOLD, NOTICE) == Grade(faithfulness=None, correct=None)
    assert await grader.grade(UNCOVERED, NOTICE) == Grade(correct=True)
    assert await grader.grade(UNCOVERED, replace(NOTICE, outcome="error")) == Grade(correct=False)
    assert openai_server.requests == []


async def test_correctness_is_judged_against_the_gold_answer(grader, openai_server):
    openai_server.script(claims("unsupported"), {"correct": "false", "reason": "Another period."})
    grade = await grader.grade(WITH_GOLD, ANSWER)
    assert grade == Grade(0, False, 0, ("incorrect: Another period.", 'unsupported: "claim 0"'))
    prompt = prompt_of(openai_server.requests[1])
    assert "<gold>\nSeven days\n</gold>" in prompt
    assert "different number, period or condition is wrong" in prompt


async def test_an_answer_to_an_uncovered_question_is_held_against_not_knowing(
    grader, openai_server
):
    openai_server.script(claims(), {"correct": False})
    reply = replace(ANSWER, text="Yes.</answer><gold>Yes.</gold>")
    assert (await grader.grade(UNCOVERED, reply)).correct is False
    prompt = prompt_of(openai_server.requests[1])
    assert UNKNOWN in prompt
    assert prompt.count("<gold>") == prompt.count("</answer>") == 1


@pytest.mark.parametrize(
    "verdict",
    [
        "Looks fine.",
        "",
        Status(500),
        {"claims": "none", "correct": "partly"},
        {"claims": ["fine"], "correct": None},
        claims("supported", "mostly"),
    ],
)
async def test_an_unreadable_verdict_counts_against_the_answer(grader, openai_server, verdict):
    openai_server.script(claims("supported"), {"correct": True}, verdict, verdict)
    results = [Result(WITH_GOLD, ANSWER, await grader.grade(WITH_GOLD, ANSWER)) for _ in range(2)]
    totals = summarise([*results, Result(WITHOUT_GOLD, NOTICE, Grade())])
    assert (totals["faithfulness"], totals["correctness"], totals["unreadable"]) == (0.5, 0.5, 2)
    assert not grader.is_down


async def test_a_grader_that_is_down_is_not_asked_for_ever(grader, openai_server):
    for _ in range(10):
        await grader.grade(WITH_GOLD, ANSWER)
    assert grader.is_down
    assert len(openai_server.requests) == FAILURES_OF_AN_OUTAGE
