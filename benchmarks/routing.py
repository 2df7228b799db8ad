"""Routing on CLINC150: `python -m benchmarks.routing DATA`.

DATA/clinc150 holds train.jsonl and val.jsonl, with rows of {text, intent}. Small talk and sums
are put to a bot over DATA/plausible/docs.
"""

import asyncio
import json
import re
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from benchmarks.sums import NUMBER_WORDS, expected_value
from citedesk.settings import Settings
from citedesk.wiring.answers import build_docs_answerer
from citedesk.wiring.index import open_index
from citedesk.wiring.sync import build_syncer
from rag.answerer import GraphAnswerer
from rag.exchange import Question, Reply
from rag.search.results import Found
from rag.state import Parts

SMALL_TALK = {"greeting", "thank_you", "goodbye"}
# Intents that the bot rightly answers itself, though no target counts them.
ABOUT_THE_BOT = {"what_can_i_ask_you", "are_you_a_bot", "what_is_your_name"}
ACKNOWLEDGEMENTS = {"yes", "no", "maybe", "cancel"}


@dataclass(frozen=True)
class Figure:
    name: str
    total: int
    failures: list[str]

    @property
    def share(self) -> float:
        return 1 - len(self.failures) / self.total


class _NoDocs:
    def revision(self):
        return ""

    def search(self, question, query):
        return Found(query, (), "")

    def rewrite(self, question, tried):
        return None


def measure(data: Path) -> list[Figure]:
    train, val = (_rows(data / "clinc150" / f"{part}.jsonl") for part in ("train", "val"))
    talk = [row["text"] for row in val if row["intent"] in SMALL_TALK]
    own = {*SMALL_TALK, *ABOUT_THE_BOT, *ACKNOWLEDGEMENTS, "calculator"}
    requests = [row["text"] for row in val if row["intent"] not in own]
    with asyncio.Runner() as runner, tempfile.TemporaryDirectory() as folder:
        bot = _bot_over(data / "plausible" / "docs", Path(folder))
        without_docs = GraphAnswerer(Parts(_NoDocs(), understander=bot.parts.understander))

        def figure(name, texts, is_right, answerer=bot):
            replies = ((text, runner.run(answerer.answer(Question(text)))) for text in texts)
            failures = [f"{text} → {r.text}" for text, r in replies if not is_right(text, r)]
            return Figure(name, len(texts), failures)

        return [
            figure("val: small talk routed as greeting", talk, _is_greeted),
            figure("train and val: sums answered rightly", _sums([*train, *val]), _is_worked),
            figure("val: sums answered rightly", _sums(val), _is_worked),
            figure("val: other requests that are searched", requests, _is_searched, without_docs),
        ]


def _bot_over(docs: Path, folder: Path) -> GraphAnswerer:
    settings = Settings(data_dir=folder, config=folder / "citedesk.toml")
    syncer = build_syncer(settings)
    syncer.ingest([syncer.catalog.resolve(str(docs))])
    return build_docs_answerer(settings, open_index(settings))


def _rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _sums(rows: list[dict[str, str]]) -> list[str]:
    """Rows such as "help me with math" name no number, and those with "x squared" are algebra."""
    texts = [row["text"] for row in rows if row["intent"] == "calculator"]
    texts = [text for text in texts if not re.search(r"(?<![\d)] )\bx\b", text)]
    return [text for text in texts if re.search(rf"\d|\b(?:{'|'.join(NUMBER_WORDS)})\b", text)]


def _is_greeted(text: str, reply: Reply) -> bool:
    return reply.intent == "greeting"


def _is_worked(text: str, reply: Reply) -> bool:
    """A row that the reference cannot read counts as wrong."""
    result, expected = re.search(r"[=≈] (\S+)$", reply.text), expected_value(text)
    if reply.intent != "calc" or not result or expected is None:
        return False
    return abs(Decimal(result[1]) - expected) <= abs(expected) / 10**9


def _is_searched(text: str, reply: Reply) -> bool:
    return bool(reply.tried_queries)


def main() -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--failures"]
    if len(arguments) != 1 or not (Path(arguments[0]) / "clinc150").is_dir():
        sys.exit("Usage: python -m benchmarks.routing DATA [--failures]; DATA holds clinc150/.")
    for figure in measure(Path(arguments[0])):
        right = figure.total - len(figure.failures)
        print(f"clinc150 {figure.name}: {figure.share:.3f} ({right}/{figure.total})")
        if "--failures" in sys.argv:
            print("".join(f"    {failure}\n" for failure in figure.failures), end="")


if __name__ == "__main__":
    main()
