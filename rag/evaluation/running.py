"""Asks the questions, and has the replies graded."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from rag.evaluation.grading import Grader
from rag.evaluation.questions import Case
from rag.evaluation.scoring import Result
from rag.exchange import Answerer

GRADED_AT_ONCE = 4

Advance = Callable[[], None]


async def ask_all(answerer: Answerer, cases: Sequence[Case], advance: Advance) -> list[Result]:
    """One at a time, so that no reply's latency includes waiting for another."""
    results = []
    for case in cases:
        results.append(Result(case, await answerer.answer(case.question)))
        advance()
    return results


async def grade_all(grader: Grader, results: Sequence[Result], advance: Advance) -> list[Result]:
    turn = asyncio.Semaphore(GRADED_AT_ONCE)

    async def graded(result: Result) -> Result:
        async with turn:
            grade = await grader.grade(result.case, result.reply)
        advance()
        return replace(result, grade=grade)

    return await asyncio.gather(*map(graded, results))
