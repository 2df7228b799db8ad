"""Runs an evaluation with the bot, the index and the grader that the settings name."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from bots.terminal import printable
from citedesk.batch import progress
from citedesk.settings import Settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.chat_model import build_chat_model
from citedesk.wiring.index import open_index
from rag.evaluation.grading import Grader
from rag.evaluation.questions import Case
from rag.evaluation.record import Record, record_of
from rag.evaluation.running import ask_all, grade_all
from rag.evaluation.scoring import Result, summarise
from rag.evaluation.sources import with_document_ids
from rag.evaluation.strictness import Suggestion, suggest

MOST_NAMED = 5
# Among equals the first is suggested.
STRICTNESSES = ("balanced", "strict", "eager")


class Evaluation:
    def __init__(self, settings: Settings, cases: Sequence[Case]) -> None:
        self._settings = settings
        self._grader = _build_grader(settings)
        self._index = open_index(settings)
        self._cases, unknown = with_document_ids(cases, self._index.view().documents().values())
        self._results: list[Result] = []
        _warn_of("no public document in the index has this name, so no reply cites it", unknown)
        _warn_of(
            "no source or phrase is expected here, so any cited answer counts as solved",
            [c.question.text for c in cases if c.answerable and not (c.gold_docs or c.expect)],
        )

    async def run(self) -> Record:
        settings = self._settings
        self._results = await self._ask(settings, self._cases, "Asking")
        if self._grader:
            with progress("Grading", self._results) as advance:
                self._results = await grade_all(self._grader, self._results, advance)
            if self._grader.failure and not self._grader.is_down:
                _warn(f"some verdicts are missing. {self._grader.failure}")
        named = {"strictness", "threshold", "model", "judge_model", "eval_model"}
        used = {**settings.model_dump(include=named), "generation": self._index.view().generation}
        return record_of(self._results, used)

    async def suggestion(self, accepted_wrong: float) -> Suggestion:
        """The strictness applies to excerpts, so these runs call no chat model."""
        settings, runs = self._settings, {}
        cases = [replace(c, question=replace(c.question, use_model=False)) for c in self._cases]
        for name in STRICTNESSES:
            changed = settings.model_copy(update={"strictness": name, "threshold": None})
            is_done = changed == settings and not settings.model
            runs[name] = summarise(
                self._results if is_done else await self._ask(changed, cases, f"Trying {name}")
            )
        return suggest(runs, accepted_wrong)

    def breakdown(self) -> str | None:
        """Why the figures do not describe a working bot, if so."""
        if fault := next((r.reply.fault for r in self._results if r.reply.fault), None):
            return fault
        if outage := next((r.reply.outage for r in self._results if r.reply.outage), None):
            return f"A model went down during the run. {outage.cause}"
        if all(result.reply.outcome == "error" for result in self._results):
            return "Every reply was an error. Run `citedesk doctor`."
        if self._grader and self._grader.is_down:
            return f"CITEDESK_EVAL_MODEL gave no verdicts. {self._grader.failure}"
        return None

    async def _ask(self, settings: Settings, cases: Sequence[Case], label: str) -> list[Result]:
        answerer = build_answerer(settings.model_copy(update={"cached_answers": 0}), self._index)
        await answerer.warm()
        with progress(label, cases) as advance:
            return await ask_all(answerer, cases, advance)


def _build_grader(settings: Settings) -> Grader | None:
    name = settings.eval_model
    if name and name == settings.model:
        _warn(
            f"{name} both answers and grades, and models favour their own answers. "
            "Set CITEDESK_EVAL_MODEL to another."
        )
    model = build_chat_model(settings, name, temperature=0) if name else None
    return Grader(model) if model else None


def _warn_of(problem: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        _warn(f"{problem}: " + ", ".join(f'"{name[:80]}"' for name in names[:MOST_NAMED]) + more)


def _warn(text: str) -> None:
    print(printable(f"Warning: {text}"), file=sys.stderr)
