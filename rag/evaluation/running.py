"""Asks the questions, and has the replies graded."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from rag.answerer import GraphAnswerer
from rag.evaluation.grading import Grader
from rag.evaluation.questions import Case
from rag.evaluation.record import Record, record_of
from rag.evaluation.scoring import Result, summarise
from rag.evaluation.sources import with_document_ids
from rag.evaluation.strictness import Suggestion, suggest
from rag.index.reader import IndexReader

GRADED_AT_ONCE = 4
MOST_NAMED = 5
# Among equals the first is suggested.
STRICTNESSES = ("balanced", "strict", "eager")


@dataclass(slots=True)
class Evaluation:
    cases: Sequence[Case]
    index: IndexReader
    settings: Mapping[str, Any]
    """Those that a saved run records."""
    build_answerer: Callable[[Mapping[str, Any]], GraphAnswerer]
    """With these settings changed."""
    grader: Grader | None
    progress: Callable[[str, Sequence[Any]], AbstractContextManager[Callable[[], None]]]
    warn: Callable[[str], None]
    results: list[Result] = field(default_factory=list)

    async def run(self) -> Record:
        if self.grader and self.grader.model.name == self.settings["model"]:
            self.warn(
                f"{self.grader.model.name} both answers and grades, and models favour their own "
                "answers. Set CITEDESK_EVAL_MODEL to another."
            )
        self.cases, unknown = with_document_ids(self.cases, self.index.view().documents().values())
        self._warn_of(
            "no public document in the index has this name, so no reply cites it", unknown
        )
        self._warn_of(
            "no source or phrase is expected here, so any cited answer counts as solved",
            [c.question.text for c in self.cases if c.answerable and not (c.gold_docs or c.expect)],
        )
        self.results = await self._ask({}, self.cases, "Asking")
        if self.grader:
            await self._grade(self.grader)
        return record_of(
            self.results, {**self.settings, "generation": self.index.view().generation}
        )

    async def suggestion(self, accepted_wrong: float | None) -> Suggestion:
        """The strictness applies to excerpts, so these runs call no chat model."""
        runs = {}
        cases = [replace(c, question=replace(c.question, use_model=False)) for c in self.cases]
        for name in STRICTNESSES:
            change = {"strictness": name, "threshold": None}
            is_done = change.items() <= self.settings.items() and not self.settings["model"]
            runs[name] = summarise(
                self.results if is_done else await self._ask(change, cases, f"Trying {name}")
            )
        return suggest(runs, accepted_wrong)

    def breakdown(self) -> str | None:
        """Why the figures do not describe a working bot, if so."""
        replies = [result.reply for result in self.results]
        if fault := next((reply.fault for reply in replies if reply.fault), None):
            return fault
        if outage := next((reply.outage for reply in replies if reply.outage), None):
            return f"A model went down during the run. {outage.cause}"
        if all(reply.outcome == "error" for reply in replies):
            return "Every reply was an error. Run `citedesk doctor`."
        if self.grader and self.grader.is_down:
            return f"CITEDESK_EVAL_MODEL gave no verdicts. {self.grader.failure}"
        return None

    async def _ask(
        self, change: Mapping[str, Any], cases: Sequence[Case], label: str
    ) -> list[Result]:
        """One at a time, so that no reply's latency includes waiting for another."""
        answerer, results = self.build_answerer(change), []
        await answerer.warm()
        with self.progress(label, cases) as advance:
            for case in cases:
                results.append(Result(case, await answerer.answer(case.question)))
                advance()
        return results

    async def _grade(self, grader: Grader) -> None:
        turn = asyncio.Semaphore(GRADED_AT_ONCE)

        async def graded(result: Result) -> Result:
            async with turn:
                grade = await grader.grade(result.case, result.reply)
            advance()
            return replace(result, grade=grade)

        with self.progress("Grading", self.results) as advance:
            self.results = await asyncio.gather(*map(graded, self.results))
        if grader.failure and not grader.is_down:
            self.warn(f"some verdicts are missing. {grader.failure}")

    def _warn_of(self, problem: str, names: Sequence[str]) -> None:
        if names:
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            listed = ", ".join(f'"{name[:80]}"' for name in names[:MOST_NAMED])
            self.warn(f"{problem}: {listed}{more}")
