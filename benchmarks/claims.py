"""The claim check against labelled answers: python -m benchmarks.claims [DATA_FOLDER]

drafts.jsonl is model-written and model-labelled. Its part `held` was not used for tuning.
With the folder, the sets that people labelled are scored too, and the weights are fitted.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from citedesk.settings import load_settings
from citedesk.wiring.search import build_entailment
from rag.claims.check import ClaimReport, check_claims
from rag.claims.entailment import Entailment
from rag.claims.support import Fit, Signs, doubts, risk
from rag.text.language import detect_language

FOLDS = 5
SHUFFLES = 10
FALSE_ALARMS = 0.18
"""What the tolerance is set for: far enough under .25 to stay there on other answers."""
RIDGE = 2.0


@dataclass(frozen=True)
class Example:
    question: str
    faithful: bool
    report: ClaimReport
    marked: list[bool]
    """For each claim, whether a person marked a part of it as invented."""
    part: str | None

    @property
    def signs(self) -> list[Signs | None]:
        return [claim.signs for claim in self.report.claims]

    @property
    def breaks_a_rule(self) -> bool:
        return any(claim.missing or claim.contradicted for claim in self.report.claims)


def read_examples(file: Path, entailment: Entailment | None) -> list[Example]:
    examples = []
    for line in file.read_text("utf-8").splitlines():
        row = json.loads(line)
        report = check_claims(
            row["response"], row["passages"], row["question"], entailment=entailment
        )
        marked, end = [], 0
        for claim in report.claims:
            start = max(row["response"].find(claim.text, end), end)
            end = start + len(claim.text)
            overlaps = (min(end, s["end"]) - max(start, s["start"]) for s in row.get("spans", ()))
            marked.append(any(overlap > 3 for overlap in overlaps))
        examples.append(Example(row["question"], row["supported"], report, marked, row.get("part")))
    return examples


def scores(examples: Sequence[Example], flagged: Sequence[bool]) -> dict[str, float]:
    """Of finding the unfaithful answers."""
    invented, flags = np.array([not e.faithful for e in examples]), np.array(flagged)
    return {
        "F1": 2 * (flags & invented).sum() / (flags.sum() + invented.sum()),
        "precision": invented[flags].mean(),
        "recall": flags[invented].mean(),
        "false alarms": flags[~invented].mean(),
    }


def fit(examples: Sequence[Example]) -> Fit:
    """The weights, by Newton's method on the sentences that the hard rules pass, and then the
    tolerance."""
    rows = [
        (claim.signs, marked)
        for example in examples
        for claim, marked in zip(example.report.claims, example.marked, strict=True)
        if claim.signs and not claim.missing
    ]
    signs, marked = (np.array(column, float) for column in zip(*rows, strict=True))
    fitted = np.zeros(signs.shape[1])
    ridge = np.diag([0 if name == "constant" else RIDGE for name in Signs._fields])
    for _ in range(10):
        p = 1 / (1 + np.exp(-signs @ fitted))
        curvature = signs.T * (p * (1 - p)) @ signs + ridge
        fitted -= np.linalg.solve(curvature, signs.T @ (p - marked) + ridge @ fitted)
    weights = Signs(*fitted.round(2).tolist())
    totals = [
        len(e.signs) if e.breaks_a_rule else sum(risk(s, weights) ** 2 for s in e.signs if s)
        for e in examples
        if e.faithful
    ]
    return Fit(weights, round(float(np.quantile(totals, 1 - FALSE_ALARMS)), 3))


def cross_validate(examples: Sequence[Example], seed: int) -> dict[str, float]:
    """All the answers to one question are in the same fold."""
    questions = np.random.default_rng(seed).permutation(sorted({e.question for e in examples}))
    fold = {question: number % FOLDS for number, question in enumerate(questions)}
    fitted = [fit([e for e in examples if fold[e.question] != k]) for k in range(FOLDS)]
    flagged = [e.breaks_a_rule or any(doubts(e.signs, fitted[fold[e.question]])) for e in examples]
    return scores(examples, flagged)


def show(name: str, row: dict[str, float]) -> None:
    print(f"{name:36}" + "  ".join(f"{key} {value:.3f}" for key, value in row.items()), flush=True)


def score_drafts(entailment: Entailment | None) -> None:
    drafts = read_examples(Path(__file__).with_name("drafts.jsonl"), entailment)
    groups = {"all": drafts}
    for draft in drafts:
        for name in (draft.part, detect_language(draft.report.passages[0])):
            groups.setdefault(name, []).append(draft)
    for name, group in groups.items():
        row = scores(group, [not e.report.supported for e in group])
        for label, faithful in (("true vouched for", True), ("false vouched for", False)):
            row[label] = np.mean([e.report.vouched for e in group if e.faithful == faithful])
        show(f"drafts, {name} ({len(group)})", row)


def score_set(folder: Path, entailment: Entailment | None) -> None:
    examples = read_examples(folder / "examples.jsonl", entailment)
    show(f"{folder.name}, as shipped", scores(examples, [not e.report.supported for e in examples]))
    show(f"{folder.name}, hard rules", scores(examples, [bool(e.report.missing) for e in examples]))
    if folder.name == "ragtruth-qa":
        runs = [cross_validate(examples, seed) for seed in range(SHUFFLES)]
        show(f"{folder.name}, cross-validated", {k: np.mean([r[k] for r in runs]) for k in runs[0]})
        print(f"Fitted on all of it: {fit(examples)}")


def main() -> None:
    for entailment in (None, build_entailment(load_settings())):
        print("With the entailment model" if entailment else "By words alone")
        score_drafts(entailment)
        for name in ("ragtruth-qa", "mtrag-faithfulness") if sys.argv[1:] else ():
            score_set(Path(sys.argv[1]) / name, entailment)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        sys.exit(__doc__)
    main()
