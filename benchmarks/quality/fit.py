"""Fits the local judge's weights, and tests each help center on weights from the others."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

import numpy as np

from benchmarks.quality.bench import CHAT_STYLE, OWN, Bench, Searches
from rag.evaluation.questions import Case
from rag.evaluation.scoring import is_right
from rag.exchange import Reply
from rag.quotation import quotation
from rag.search.excerpt import choose_parts
from rag.search.judge import THRESHOLDS, Signals, Weights, signals

SET_WEIGHTS = dict.fromkeys(CHAT_STYLE, 1.0) | {
    "wixqa": 0.3,
    "mtrag-cloud": 0.4,
    "emanual": 0.05,
    "autorag-ko": 0.1,
}
"""The public sets are larger and less like chat. aws-docs is never fitted on."""
REMOVED_WEIGHT = 0.4
"""Another page often answers too, so these labels are less sure."""
PENALTY = 2.0
ALL_SIGNALS = [field.name for field in fields(Signals)]
MULTILINGUAL_SIGNALS = ["relevance", "lead", "relevance_lead", "unknown", "rarest_match"]


@dataclass(frozen=True)
class Example:
    name: str
    signals: Signals
    multilingual: bool
    answerable: bool
    right: bool
    removed: bool

    @property
    def center(self) -> str:
        return OWN.get(self.name, self.name)


def examples(bench: Bench, name: str) -> Iterator[Example]:
    for case in bench.cases(name):
        yield from _example(name, case, bench.searches(name), removed=False)
        if case.answerable and name not in ("emanual", "mtrag-cloud"):
            searches = bench.without_gold(name, case)
            yield from _example(name, replace(case, answerable=False), searches, removed=True)


def _example(name: str, case: Case, searches: Searches, *, removed: bool) -> Iterator[Example]:
    if ranking := searches.rank(searches.index.view(), case.question, case.question.text):
        parts = choose_parts(ranking)
        right = is_right(case, Reply("document", "answered", *quotation(parts)))
        found = signals(ranking, parts)
        yield Example(name, found, ranking.multilingual, case.answerable, right, removed)


def fit(given: Sequence[Example], *, multilingual: bool) -> Weights:
    """Logistic regression with an L2 penalty, by Newton's method."""
    names = MULTILINGUAL_SIGNALS if multilingual else ALL_SIGNALS
    rows = [example for example in given if example.multilingual == multilingual]
    x = np.array([[getattr(row.signals, name) for name in names] for row in rows])
    y = np.array([row.right for row in rows], float)
    weight = np.array([SET_WEIGHTS[r.name] * (REMOVED_WEIGHT if r.removed else 1) for r in rows])
    z = np.column_stack([(x - x.mean(0)) / x.std(0), np.ones(len(x))])
    penalty, b = np.diag([PENALTY] * len(names) + [0]), np.zeros(z.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-z @ b))
        curvature = (z.T * weight * p * (1 - p)) @ z + penalty
        b -= np.linalg.solve(curvature, z.T @ (weight * (p - y)) + penalty @ b)
    slopes = b[:-1] / x.std(0)
    named = dict(zip(names, slopes.round(2).tolist(), strict=True))
    return Weights(round(float(b[-1] - slopes @ x.mean(0)), 2), Signals(**named))


def held_out(given: Sequence[Example], name: str) -> str:
    others = [example for example in given if example.center != OWN.get(name, name)]
    weights = {flag: fit(others, multilingual=flag) for flag in (False, True)}
    asked = [example for example in given if example.name == name and not example.removed]
    bar = THRESHOLDS["balanced"]
    right = [e.right for e in asked if weights[e.multilingual].confidence(e.signals) >= bar]
    solved = sum(right) / sum(example.answerable for example in asked)
    return f"{solved:.3f} / {right.count(False) / len(asked):.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("work", type=Path, help="a folder for the indexes")
    options = parser.parse_args()
    bench = Bench(options.data.resolve(), options.work.resolve(), list(SET_WEIGHTS))
    everything = [example for name in bench.names for example in examples(bench, name)]
    for label in ("ENGLISH", "MULTILINGUAL"):
        fitted = fit(everything, multilingual=label == "MULTILINGUAL")
        print(label, fitted.bias, dict(zip(ALL_SIGNALS, astuple(fitted.signals), strict=True)))
    print("| fitted on the other help centers | solved / wrong |\n|---|---|")
    for name in bench.names:
        print(f"| {name} | {held_out(everything, name)} |")
