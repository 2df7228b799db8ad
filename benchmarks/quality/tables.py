"""Each function measures one table of docs/quality.md and prints it."""

import json
import random
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from benchmarks.quality.bench import CHAT_STYLE, PUBLIC, Bench
from benchmarks.speed.process import measure
from benchmarks.speed.side_by_side import peer_python
from rag.evaluation.questions import Case
from rag.evaluation.scoring import Result, fault, summarise
from rag.exchange import Question, Reply
from rag.search.judge import THRESHOLDS

GREETINGS = ("hi, ", "Hello there! ", "hey all, quick question: ", "Good morning team. ")


def retrieval(bench: Bench) -> None:
    runs = {name: bench.results(name) for name in bench.names if name in PUBLIC}
    _hits(runs)
    answerable = [r for results in runs.values() for r in results if r.case.answerable]
    away = [r.reply.intent for r in answerable if r.reply.intent != "document"]
    print(f"\nRouted away from document: {len(away)} of {len(answerable)} {sorted(away)}")


def answers(bench: Bench) -> None:
    _header("solved / wrong / helped", *THRESHOLDS, "median answer, in characters")
    for name in bench.names:
        runs = {strictness: bench.results(name, strictness) for strictness in THRESHOLDS}
        length = summarise(runs["balanced"])["median_characters"]
        shares = (_pair(results, "solved", "wrong", "helped") for results in runs.values())
        _row(name, *shares, f"{length or 0:.0f}")


def removed(bench: Bench) -> None:
    _header("answered without the gold documents", *THRESHOLDS)
    for name in (name for name in bench.names if name in CHAT_STYLE):
        answered = []
        for case in (case for case in bench.cases(name) if case.answerable):
            searches = bench.without_gold(name, case)
            answered.append([_answered(searches.ask([case], s)) for s in THRESHOLDS])
        _row(name, *(f"{fmean(column):.2f}" for column in zip(*answered, strict=True)))


def noise(bench: Bench) -> None:
    chance = random.Random(0)

    def with_typo(text: str) -> str:
        if not (words := list(re.finditer(r"\b[a-z]{5,}\b", text))):
            return text
        word = chance.choice(words)
        at = chance.randrange(word.start() + 1, word.end() - 1)
        return text[:at] + chance.choice([text[at + 1] + text[at], text[at + 1]]) + text[at + 2 :]

    changes = {
        "as written": lambda text: text,
        "a greeting in front": lambda text: chance.choice(GREETINGS) + text,
        "a typo": with_typo,
    }
    _header("plausible", "hit@1 / hit@5", "solved / wrong")
    for label, change in changes.items():
        cases = [
            replace(case, question=replace(case.question, text=change(case.question.text)))
            for case in bench.cases("plausible")
        ]
        results = bench.searches("plausible").ask(cases)
        _row(label, _pair(results, "hit@1", "hit@5"), _pair(results, "solved", "wrong"))


def unrelated(bench: Bench) -> None:
    """Small talk, talk about the assistant and sums are the routing benchmark's."""
    lines = (bench.data / "clinc150" / "val.jsonl").read_text("utf-8").splitlines()
    cases = [
        Case(row["intent"], Question(row["text"]), answerable=False)
        for row in map(json.loads, lines)
        if row["domain"] not in ("small_talk", "meta") and row["intent"] != "calculator"
    ]
    _header(f"{len(cases)} rows of clinc150", "answered from Plausible's docs", "out of scope")
    for strictness in THRESHOLDS:
        results = bench.searches("plausible").ask(cases, strictness)
        scope = fmean(result.reply.intent == "scope" for result in results)
        _row(strictness, f"{_answered(results):.3f}", f"{scope:.2f}")


def stock(bench: Bench) -> None:
    python, runs = peer_python("stock", bench.work), {}
    for name in (name for name in bench.names if name in PUBLIC):
        store = bench.work / "stock" / name
        shutil.rmtree(store, ignore_errors=True)
        files = bench.docs(name), bench.questions_file(name), store
        language = "other" if name.endswith("-ko") else "en"
        records = measure(python, "-m", "benchmarks.quality.stock", *files, language).records
        retrieved = {record["id"]: tuple(record["retrieved"]) for record in records}
        runs[name] = [
            Result(case, Reply("document", "answered", "", retrieved=retrieved[case.id]))
            for case in bench.cases(name)
        ]
    _hits(runs)


def failures(bench: Bench) -> None:
    for name in bench.names:
        for result in bench.results(name):
            if why := fault(result.case, result.reply):
                print(f"{name}: {result.case.question.text} ({result.reply.confidence:.2f}): {why}")


def _hits(runs: dict[str, list[Result]]) -> None:
    _header("set", "hit@1 / hit@5")
    for name, results in runs.items():
        _row(name, _pair(results, "hit@1", "hit@5"))
    if totals := [summarise(results) for results in runs.values()]:
        _row("mean", " / ".join(f"{fmean(t[k] for t in totals):.3f}" for k in ("hit@1", "hit@5")))


def _answered(results: Sequence[Result]) -> float:
    return fmean(bool(result.reply.citations) for result in results)


def _pair(results: Sequence[Result], *names: str) -> str:
    totals = summarise(results)
    return " / ".join(f"{totals[name]:.3f}" for name in names)


def _header(*cells: str) -> None:
    _row(*cells)
    print("|---" * len(cells) + "|")


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
