"""Whether what staff teach reaches paraphrases: `python -m benchmarks.paraphrases [--fit]`.

All of a set's questions are known at once. `--fit` prints the weights for the tuning set.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders, build_entailment
from rag.routing.understanding import Understander
from rag.search.paraphrases import Known, Paraphrases, Signals
from rag.text.language import detect_language

PENALTY = 2.0
LET_THROUGH = 0.04
"""Of the tuning set's near misses."""
UNFITTED = {"en": (), "ko": ("follows_back", "cosine", "overlap")}
"""The multilingual embedder tells so little that a fit would reward being unlike."""


@dataclass
class Entry:
    question: str
    answer: str = ""
    wordings: list[tuple[str, bool]] = field(default_factory=list)
    """Each with whether it asks the same."""


def read_sets() -> dict[str, list[Entry]]:
    sets: dict[str, list[Entry]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if line.startswith("["):
            entries = sets[line.strip("[]")] = []
        elif mark == "Q":
            entries.append(Entry(text))
        elif mark == "A":
            entries[-1].answer = text
        elif mark in ("+", "-"):
            entries[-1].wordings.append((text, mark == "+"))
    return sets


def score(paraphrases: Paraphrases, entries: list[Entry], *, with_answers: bool) -> None:
    """A near miss counts against it whichever known question it is taken for."""
    known = [Known(entry.question, entry.answer * with_answers) for entry in entries]
    marks = defaultdict(list)
    for n, entry in enumerate(entries):
        for text, is_same in entry.wordings:
            found = list(paraphrases.among([text], known))
            for group in ("all", detect_language(text)):
                marks[group, is_same].append(found[:1] == [n] if is_same else bool(found))
    for group in ("all", "en", "ko"):
        same, near = marks[group, True], marks[group, False]
        print(
            f"  {group}: {sum(same)}/{len(same)} paraphrases, {sum(near)}/{len(near)} near misses"
        )


def fit(paraphrases: Paraphrases, entries: list[Entry], unfitted: tuple[str, ...]) -> None:
    """A logistic regression, on pairs with the answer and without it."""
    pairs = [
        (paraphrases.signals(text, Known(entry.question, answer)), is_same)
        for entry in entries
        for text, is_same in entry.wordings
        for answer in (entry.answer, "")
    ]
    signals, same = (np.array(column) for column in zip(*pairs, strict=True))
    rows = np.c_[(signals - signals.mean(0)) / signals.std(0), np.ones(len(same))]
    rows[:, [Signals._fields.index(name) for name in unfitted]] = 0
    fitted, penalty = np.zeros(rows.shape[1]), PENALTY * np.eye(rows.shape[1])
    for _ in range(20):
        chance = 1 / (1 + np.exp(-rows @ fitted))
        curvature = (rows.T * chance * (1 - chance)) @ rows + penalty
        fitted -= np.linalg.solve(curvature, rows.T @ (chance - same) + penalty @ fitted)
    weights = fitted[:-1] / signals.std(0)
    least = np.quantile(signals[~same] @ weights, 1 - LET_THROUGH)
    print(f"  {tuple(weights.round(2).tolist())}, {least:.2f}")


def main(flag: str = "") -> None:
    encoders, sets = build_encoders(Settings()), read_sets()
    paraphrases = Paraphrases(encoders, build_entailment(Settings()), Understander(encoders))
    if flag == "--fit":
        for language in ("en", "ko"):
            print(language)
            own = [one for one in sets["tuning"] if detect_language(one.question) == language]
            fit(paraphrases, own, UNFITTED[language])
        return
    for name, with_answers in (("Approved answers", True), ("Lessons", False)):
        for part in ("held out", "held out, as typed"):
            print(f"{name}, {part}")
            score(paraphrases, sets[part], with_answers=with_answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
