"""Chooses a strictness from runs of the operator's own questions."""

from collections.abc import Mapping
from dataclasses import dataclass

from rag.evaluation.scoring import Metrics

FEWEST_QUESTIONS = 30


@dataclass(frozen=True, slots=True)
class Suggestion:
    strictness: str
    reason: str
    tried: dict[str, Metrics]


def suggest(runs: Mapping[str, Metrics], accepted_wrong: float | None = None) -> Suggestion:
    """`runs` holds each strictness's totals. Among equals the first is chosen."""
    solved = {name: metrics["solved"] or 0.0 for name, metrics in runs.items()}
    wrong = {name: metrics["wrong"] or 0.0 for name, metrics in runs.items()}
    if accepted_wrong is not None and (safe := [n for n in runs if wrong[n] <= accepted_wrong]):
        best = max(safe, key=lambda name: (solved[name], -wrong[name]))
        reason = f"It solves the most with wrong at or under {accepted_wrong:g}."
    else:
        best = max(runs, key=lambda name: (_right_less_wrong(runs[name]), -wrong[name]))
        reason = "It has the best balance of right replies less wrong ones."
        if accepted_wrong is not None:
            reason = f"None keeps wrong at or under {accepted_wrong:g}. {reason}"
    questions, answerable = runs[best]["questions"] or 0, runs[best]["answerable"]
    if questions == answerable:
        reason += " Add questions that the docs don't cover: without them, eagerness looks safe."
    if questions < FEWEST_QUESTIONS:
        reason += f" With fewer than {FEWEST_QUESTIONS} questions, this is a rough guide."
    shown = ("solved", "wrong", "helped", "declined")
    tried = {name: {key: metrics[key] for key in shown} for name, metrics in runs.items()}
    return Suggestion(best, reason, tried)


def _right_less_wrong(metrics: Metrics) -> int:
    """In replies, since `solved` is a share of fewer questions than `wrong` is."""
    right = (metrics["solved"] or 0) * (metrics["answerable"] or 0)
    return round(right - (metrics["wrong"] or 0) * (metrics["questions"] or 0))
