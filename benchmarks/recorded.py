"""The model path on real questions, with replies that any model wrote to the recorded prompts.

Each run asks the questions through the real graph. Prompts that have no reply yet go to
WORK/prompts.txt, with no labels. Put the replies in WORK/replies.txt, or in several files named
replies*.txt, and run it again. Once none is lacking, it prints the figures and writes
WORK/answers.txt. After a change to the product, delete WORK/cache.pickle.
"""

import argparse
import asyncio
import hashlib
import json
import logging
import pickle
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.speed import process
from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from rag.evaluation.questions import Case, read_questions
from rag.evaluation.scoring import Result
from rag.exchange import Question
from rag.search.results import Found
from tests.standins.openai import OpenAIStandIn, Status

SEED = 1
SECONDS = "3600"
HOW_TO_REPLY = """Below are requests to a chat model. Each names its system prompt.
Reply to each as that model would, from that request alone. Write the replies to one file: a line
"=== ID" with the request's id, then the reply and nothing else.
"""


class Recording:
    """The model's side: a reply by the hash of its prompt."""

    def __init__(self, work: Path) -> None:
        text = "\n".join(path.read_text() for path in sorted(work.glob("replies*.txt")))
        _, *pieces = re.split(r"^=== (\w+) *$", text, flags=re.MULTILINE)
        self.replies = dict(zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True))
        self.lacking: dict[str, tuple[str, str]] = {}
        self.stalled = False
        """The question being asked lacks a reply, so what it sends next is of no interest."""

    def __call__(self, request: dict[str, Any]) -> str | Status:
        system, user = (message["content"] for message in request["messages"])
        key = hashlib.sha256(json.dumps([system, user]).encode()).hexdigest()[:8]
        if key not in self.replies and not self.stalled:
            self.lacking[key], self.stalled = (system, user), True
        # A 400 is neither repeated nor taken for an outage.
        return Status(400) if self.stalled else self.replies[key]

    def prompts(self) -> str:
        """In the order of their hashes, which tells nothing of the labels."""
        systems = sorted({system for system, _ in self.lacking.values()})
        heads = (f"##### System prompt {n}\n{system}\n" for n, system in enumerate(systems, 1))
        requests = (
            f"=== {key}\n(System prompt {systems.index(system) + 1})\n{user}\n"
            for key, (system, user) in sorted(self.lacking.items())
        )
        return "\n".join([HOW_TO_REPLY, *heads, *requests])


def choose(questions: Path, count: int) -> list[Case]:
    """A third of them are not covered."""
    cases, draw, uncovered = read_questions(questions), random.Random(SEED), round(count / 3)
    return [
        *draw.sample([case for case in cases if case.answerable], count - uncovered),
        *draw.sample([case for case in cases if not case.answerable], uncovered),
    ]


async def ask(
    cases: Sequence[Case], index: Path, model: Recording, cache: dict[object, Any]
) -> list[Result]:
    """The cache keeps each search, and each reply for which no prompt was lacking."""
    with OpenAIStandIn() as server:
        server.default = model
        variables = {
            "CITEDESK_DATA_DIR": str(index),
            "CITEDESK_CONFIG": str(index / "citedesk.toml"),
            "CITEDESK_DEADLINE_SECONDS": SECONDS,
        }
        answerer = build_answerer(load_settings(server.environment | variables, None))
        search = answerer.parts.searcher.search

        def search_once(question: Question, query: str) -> Found:
            if (key := (question.text, question.history, query)) not in cache:
                cache[key] = search(question, query)
            return cache[key]

        answerer.parts.searcher.search = search_once
        for case in (case for case in cases if case.id not in cache):
            model.stalled = False
            reply = await answerer.answer(case.question)
            if not model.stalled:
                cache[case.id] = reply
    return [Result(case, cache[case.id]) for case in cases if case.id in cache]


def row(name: str, results: Sequence[Result]) -> str:
    answered = [one for one in results if one.reply.outcome == "answered"]
    declined = [one for one in results if one not in answered]
    cells = (
        len(results),
        f"{mean(one.reply.llm_calls for one in results):.2f}",
        len(answered),
        sum(bool(one.reply.lacks) for one in answered),
        sum(any(c.passage.doc_id in r.case.gold_docs for c in r.reply.citations) for r in answered),
        len(declined),
        sum(any(p.doc_id in r.case.gold_docs for p in r.reply.related) for r in declined),
    )
    return f"| {name} | {' | '.join(map(str, cells))} |"


def table(by_set: dict[str, list[Result]]) -> str:
    lines = [
        "| | Questions | Calls a question | Answered | In part | Cites gold | Declined "
        "| Offers gold |",
        "|---" * 8 + "|",
    ]
    for name, results in by_set.items():
        lines.append(row(f"{name}, covered", [r for r in results if r.case.answerable]))
        lines.append(row(f"{name}, not covered", [r for r in results if not r.case.answerable]))
    return "\n".join([*lines, row("All", [one for some in by_set.values() for one in some])])


def for_reading(result: Result) -> str:
    case, reply = result.case, result.reply
    return (
        f"=== {case.id}: {case.question.text}\n"
        f"gold: {', '.join(case.gold_docs) or 'not covered'}\n"
        f"cited: {', '.join(one.passage.doc_id for one in reply.citations)}\n"
        f"{reply.outcome}, {reply.llm_calls} calls: {'; '.join(reply.log)}\n\n{reply.text}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("work", type=Path, help="a folder for the indexes, prompts and replies")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    work, ray = options.work.resolve(), options.data.resolve() / "ray-docs"
    own = Path(__file__).with_name("quality")
    sets = {
        "ray-docs": (ray / "corpus.jsonl", ray / "questions.jsonl", 40),
        "shop-ko": (own / "shop-ko.corpus.jsonl", own / "shop-ko.jsonl", 20),
    }
    model, stored, by_set = Recording(work), work / "cache.pickle", {}
    caches = pickle.loads(stored.read_bytes()) if stored.exists() else {}
    for name, (docs, questions, count) in sets.items():
        if not (index := work / "indexes" / name).exists():
            process.citedesk(index, "ingest", docs)
        cache = caches.setdefault(name, {})
        by_set[name] = asyncio.run(ask(choose(questions, count), index, model, cache))
        stored.write_bytes(pickle.dumps(caches))
    (work / "prompts.txt").write_text(model.prompts() if model.lacking else "")
    if model.lacking:
        print(f"{len(model.lacking)} prompts in {work / 'prompts.txt'} lack a reply.")
        return
    answers = (for_reading(result) for results in by_set.values() for result in results)
    (work / "answers.txt").write_text("\n".join(answers))
    print(table(by_set), f"The replies are in {work / 'answers.txt'}.", sep="\n\n")


if __name__ == "__main__":
    main()
