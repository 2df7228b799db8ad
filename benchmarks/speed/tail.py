"""The slowest answers on `ray-docs`, when pasted logs and long stories are among the questions."""

import json
import random
import statistics
from collections.abc import Callable
from itertools import cycle

from benchmarks.speed.process import Options, citedesk
from rag.evaluation.questions import read_questions

LENGTHS = (1000, 4000, 10_000)
"""The last two are the limits of a chat message and of a question."""
LONG_EVERY = 5
ERRORS = (
    "RuntimeError: The actor died unexpectedly before finishing this task",
    "OutOfMemoryError: Task was killed because the node was running low on memory",
    "ConnectionError: Could not reach the head node at 10.0.3.17:6379",
    "TypeError: Could not serialize the argument <locked _thread.lock object>",
    "ValueError: The requested resources {'GPU': 4} cannot be scheduled",
)
WHEN = ("Last week", "On Monday", "After the upgrade", "Yesterday evening", "Some time later")
WHO = ("our team", "a colleague", "the night shift", "my manager", "one of our customers")
DID = ("restarted", "resized", "moved", "complained about", "rewrote", "looked into")
WHAT = ("the training job", "the staging cluster", "our data pipeline", "the dashboard")
THEN = ("nothing changed", "it got slower", "the bill went up", "it worked for an hour")


def _log_line(chance: random.Random) -> str:
    clock = f"2025-03-14 09:{chance.randrange(60):02}:{chance.randrange(60):02}"
    worker = f"worker.py:{chance.randrange(2000)} -- (pid={chance.randrange(99_999)})"
    if chance.random() < 0.15:
        return f"{clock} ERROR {worker} {chance.choice(ERRORS)}"
    return f"{clock} INFO {worker} Finished task {chance.getrandbits(64):x}"


def _traceback(chance: random.Random) -> str:
    frames = (
        f'  File "/srv/app/step_{n}.py", line {chance.randrange(900)}, in run\n    return call(x)'
        for n in range(chance.randrange(2, 6))
    )
    return "\n".join(["Traceback (most recent call last):", *frames, chance.choice(ERRORS)])


def _story(chance: random.Random) -> str:
    return "{} {} {} {}, and {}.".format(*map(chance.choice, (WHEN, WHO, DID, WHAT, THEN)))


KINDS = {"log": (_log_line, "\n"), "traceback": (_traceback, "\n"), "story": (_story, " ")}


def _padded(question: str, piece: Callable[[random.Random], str], gap: str, length: int) -> str:
    chance, text = random.Random(question), question
    while len(longer := piece(chance) + gap + text) <= length:
        text = longer
    return text


def messages(questions: list[str]) -> list[tuple[str, str]]:
    """Each with its kind. One question in five comes after a log or a story."""
    shapes = cycle((kind, length) for length in LENGTHS for kind in KINDS)
    found = [("question", question) for question in questions]
    for at in range(LONG_EVERY - 1, len(found), LONG_EVERY):
        kind, length = next(shapes)
        found[at] = kind, _padded(questions[at], *KINDS[kind], length)
    return found


def compare(options: Options) -> None:
    folder, store = options.data / "ray-docs", options.work / "stores" / "ray-docs"
    if not store.exists():
        citedesk(store, "ingest", folder / "corpus.jsonl")
    cases = read_questions(folder / "questions.jsonl")[: options.questions]
    kinds, texts = zip(*messages([case.question.text for case in cases]), strict=True)
    texts = ("How do I start?", *texts)  # The first answer loads the models.
    batch = options.work / "long-questions.jsonl"
    batch.write_text("".join(json.dumps({"question": text}) + "\n" for text in texts))
    times = [reply["ms"] for reply in citedesk(store, "ask", "--batch", batch).records[1:]]
    median = statistics.median(times)
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(
        f"{len(times)} answers: median {median:.0f} ms, "
        f"95th percentile {slow:.0f} ms ({slow / median:.1f}×)"
    )
    for kind in dict.fromkeys(kinds):
        own = [ms for ms, its in zip(times, kinds, strict=True) if its == kind]
        print(f"{kind}: median {statistics.median(own):.0f} ms, slowest {max(own):.0f} ms")
