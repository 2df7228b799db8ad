"""Chooses a strictness from runs of the operator's own questions."""

from collections.abc import Mapping
from dataclasses import dataclass

from rag.evaluation.scoring import Metrics

ACCEPTED_WRONG = 0.10
FEWEST_QUESTIONS = 30


@dataclass(frozen=True, slots=True)
class Suggestion:
    strictness: str
    reason: str
    tried: dict[str, Metrics]


def suggest(runs: Mapping[str, Metrics], accepted_wrong: float = ACCEPTED_WRONG) -> Suggestion:
    """`runs` holds each strictness's totals. Among equals the first is chosen."""
    solved = {name: metrics["solved"] or 0.0 for name, metrics in runs.items()}
    wrong = {name: metrics["wrong"] or 0.0 for name, metrics in runs.items()}
    if safe := [name for name in runs if wrong[name] <= accepted_wrong]:
        best = max(safe, key=lambda name: (solved[name], -wrong[name]))
        reason = f"It solves the most with wrong at or under {accepted_wrong:g}."
    else:
        best = min(runs, key=lambda name: (wrong[name], -solved[name]))
        reason = f"None keeps wrong at or under {accepted_wrong:g}; this one comes closest."
    questions, answerable = runs[best]["questions"] or 0, runs[best]["answerable"]
    if questions == answerable:
        reason += " Add questions that the docs don't cover: without them, eagerness looks safe."
    if questions < FEWEST_QUESTIONS:
        reason += f" With fewer than {FEWEST_QUESTIONS} questions, this is a rough guide."
    shown = ("solved", "wrong", "declined")
    tried = {name: {key: metrics[key] for key in shown} for name, metrics in runs.items()}
    return Suggestion(best, reason, tried)
