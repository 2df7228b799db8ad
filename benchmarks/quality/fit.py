"""Fits the ranking's and the judge's weights, and tests each help center on those of the others.

The reranker reads what the weights in force put first, so run it again after a large change.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.quality.bench import CHAT_STYLE, OWN, Bench
from rag.evaluation.questions import Case
from rag.evaluation.scoring import is_right
from rag.exchange import Reply
from rag.passage import Passage
from rag.quotation import quotation
from rag.search.excerpt import choose_parts
from rag.search.judge import THRESHOLDS, Signals, signals
from rag.search.ranking import BY_MEANING, Match, Ranking
from rag.text.markdown import one_line, plain

SET_WEIGHTS = dict.fromkeys(CHAT_STYLE, 1.0) | {
    "wixqa": 0.4,
    "mtrag-cloud": 0.4,
    "emanual": 0.4,
    "autorag-ko": 0.3,
    "ray-docs": 0.0,
}
"""The public sets are less like chat. ray-docs is only tested on, and aws-docs is left out."""
MOST_QUESTIONS = 200
"""Of a larger set, an even sample is taken."""
RANKING_PENALTY = 8.0
JUDGE_PENALTY = 2.0
WRONG_COST = {"ENGLISH": 1.8, "MULTILINGUAL": 1.5}
"""A wrong answer costs more than a right one that is only offered as an article."""
RANKED_BY = {
    "BY_MEANING": [name for name in Match._fields if name not in ("bm25", "heading")],
    "BY_WORDS": [name for name in Match._fields if name != "heading"],
}
JUDGED_BY = {
    "ENGLISH": ["relevance", "similarity_lead", "agreement", "unknown", "unmet"],
    "MULTILINGUAL": ["relevance", "relevance_lead", "agreement", "unknown", "rarest_match"],
}


@dataclass(frozen=True)
class Example:
    name: str
    case: Case
    ranking: Ranking
    ranked_by: str

    @property
    def center(self) -> str:
        return OWN.get(self.name, self.name)

    @property
    def judged_by(self) -> str:
        return "MULTILINGUAL" if self.ranking.multilingual else "ENGLISH"

    @cached_property
    def answering(self) -> list[bool]:
        return [_answers(each.passage, self.case) for each in self.ranking.best]

    @cached_property
    def signals(self) -> Signals:
        return signals(self.ranking)

    @cached_property
    def right(self) -> bool:
        reply = Reply("document", "answered", *quotation(choose_parts(self.ranking)))
        return is_right(self.case, reply)

    def under(self, weights: dict[str, Match]) -> "Example":
        best = [replace(each, weights=weights[self.ranked_by]) for each in self.ranking.best]
        best.sort(key=lambda each: -each.score)
        return replace(self, ranking=replace(self.ranking, best=best))


def _answers(passage: Passage, case: Case) -> bool:
    def comparable(text: str) -> str:
        return one_line(plain(text)).casefold()

    if not case.answerable or passage.doc_id not in case.gold_docs:
        return False
    text = comparable(passage.search_text)
    return all(any(comparable(phrase) in text for phrase in group) for group in case.expect)


def examples(bench: Bench, name: str) -> list[Example]:
    searches, cases, found = bench.searches(name), bench.cases(name), []
    for case in cases[:: 1 + len(cases) // MOST_QUESTIONS]:
        rankings = searches.rank(searches.index.view(), case.question, case.question.text)
        # Its labels do not say which part of a two-part question they answer.
        if len(rankings) == 1 and (ranking := rankings[0]).best:
            kind = "BY_MEANING" if ranking.best[0].weights is BY_MEANING else "BY_WORDS"
            found.append(Example(name, case, ranking, kind))
    return found


def fit_ranking(given: Sequence[Example], kind: str) -> Match:
    """A softmax over each question's passages, with an L2 penalty, by Newton's method."""
    names, size = RANKED_BY[kind], max(len(e.answering) for e in given)
    rows = [
        e for e in given if e.ranked_by == kind and any(e.answering) and len(e.answering) == size
    ]
    x = np.array([[[getattr(r.match, n) for n in names] for r in e.ranking.best] for e in rows])
    x -= x.mean(1, keepdims=True)
    spread = x.std((0, 1)) + 1e-6
    z, y = x / spread, np.array([e.answering for e in rows])
    fixed = np.array([[r.match.heading for r in e.ranking.best] for e in rows])
    weight = np.array([[SET_WEIGHTS[e.name]] for e in rows])
    penalty, b = RANKING_PENALTY * np.eye(len(names)), np.zeros(len(names))
    for _ in range(20):
        p = np.exp(z @ b + fixed)
        p /= p.sum(1, keepdims=True)
        wanted = p * y / (p * y).sum(1, keepdims=True)
        apart = (z - np.einsum("qp,qpf->qf", p, z)[:, np.newaxis]).reshape(-1, len(names))
        curvature = (apart.T * (weight * p).ravel()) @ apart + penalty
        slope = np.einsum("qp,qpf->f", weight * (p - wanted), z) + penalty @ b
        b -= np.linalg.solve(curvature, slope)
    return Match(heading=1.0, **dict(zip(names, (b / spread).round(2).tolist(), strict=True)))


def fit_judge(given: Sequence[Example], kind: str) -> Signals:
    """Logistic regression, likewise."""
    names, rows = JUDGED_BY[kind], [e for e in given if e.judged_by == kind]
    x = np.array([[getattr(e.signals, name) for name in names] for e in rows])
    y = np.array([e.right for e in rows], float)
    weight = np.array([SET_WEIGHTS[e.name] * (1 if e.right else WRONG_COST[kind]) for e in rows])
    spread = x.std(0) + 1e-6
    z = np.column_stack([(x - x.mean(0)) / spread, np.ones(len(x))])
    penalty, b = np.diag([JUDGE_PENALTY] * len(names) + [0]), np.zeros(z.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-z @ b))
        curvature = (z.T * weight * p * (1 - p)) @ z + penalty
        b -= np.linalg.solve(curvature, z.T @ (weight * (p - y)) + penalty @ b)
    slopes = b[:-1] / spread
    named = dict(zip(names, slopes.round(2).tolist(), strict=True))
    return Signals(round(float(b[-1] - slopes @ x.mean(0)), 2), **named)


def held_out(fitted: Sequence[Example], name: str) -> str:
    others = [e for e in fitted if e.center != OWN.get(name, name) and SET_WEIGHTS[e.name]]
    ranking = {kind: fit_ranking(others, kind) for kind in RANKED_BY}
    judge = {kind: fit_judge(others, kind) for kind in JUDGED_BY}
    asked = [e.under(ranking) for e in fitted if e.name == name]
    covered = [e for e in asked if e.case.answerable]
    first = fmean(e.ranking.best[0].passage.doc_id in e.case.gold_docs for e in covered)
    bar = np.log(THRESHOLDS["balanced"] / (1 - THRESHOLDS["balanced"]))
    right = [e.right for e in asked if np.dot(judge[e.judged_by], e.signals) >= bar]
    return f"{first:.2f} | {sum(right) / len(covered):.2f} / {right.count(False) / len(asked):.2f}"


def report(everything: Sequence[Example]) -> None:
    counted = [e for e in everything if SET_WEIGHTS[e.name]]
    weights = {kind: fit_ranking(counted, kind) for kind in RANKED_BY}
    fitted = [e.under(weights) for e in everything]
    counted = [e for e in fitted if SET_WEIGHTS[e.name]]
    for kind, found in (weights | {kind: fit_judge(counted, kind) for kind in JUDGED_BY}).items():
        named = ", ".join(f"{name}={value}" for name, value in found._asdict().items() if value)
        print(f"{kind} = {type(found).__name__}({named})")
    print("| fitted on the other help centers | hit@1 | solved / wrong |\n|---|---|---|")
    for name in dict.fromkeys(e.name for e in everything):
        print(f"| {name} | {held_out(fitted, name)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("work", type=Path, help="a folder for the indexes")
    options = parser.parse_args()
    bench = Bench(options.data.resolve(), options.work.resolve(), list(SET_WEIGHTS))
    report([example for name in bench.names for example in examples(bench, name)])
