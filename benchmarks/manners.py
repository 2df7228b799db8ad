"""How often `auto` would break into people's talk, on real help channels replayed without threads.

    python -m benchmarks.manners DATA

Exits with 1 if it picks out too much dialogue, or too few openers that people answered.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from bots.contract import Message, Person, Place
from bots.desk.manners import kind_of_overheard
from bots.ledger.database import Ledger
from citedesk.settings import Settings
from citedesk.wiring.channels import build_policy
from citedesk.wiring.search import build_encoders
from rag.routing.understanding import Understander

MOST_DIALOGUE = 0.04
FEWEST_OPENERS = 0.65
NICKNAME = re.compile(r"\buser\d+\b")


def replay(rows: Sequence[dict[str, Any]]) -> Iterator[tuple[str, Message]]:
    """Each log is a channel, and a nickname is a mention. Nobody counts as staff."""
    for log, lines in groupby(rows, itemgetter("log")):
        now = datetime(2020, 1, 1, tzinfo=UTC)
        for row in (row for row in lines if row["kind"] != "bot"):
            hour, minute = map(int, row["time"].split(":")[:2])
            at = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
            if now - at > timedelta(hours=12):
                at += timedelta(days=1)
            # The logs give minutes, so only the order within one is known.
            now = max(at, now + timedelta(milliseconds=1))
            named = frozenset(NICKNAME.findall(row["text"]))
            message = Message(
                Place("irc", log, row["id"]),
                row["id"],
                Person(row["user"]),
                row["text"],
                now,
                mentions_others=bool(named),
                mentioned_ids=named,
            )
            yield row["kind"], message


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with messages.jsonl")
    path = parser.parse_args().data / "messages.jsonl"
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    picked: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(config=Path(folder, "citedesk.toml"))
        policy, understander = build_policy(settings), Understander(build_encoders(settings))
        with Ledger.at_path(Path(folder, "ledger.sqlite3")) as ledger, ledger.write() as db:
            for kind, message in replay(rows):
                understood = understander.understand(message.text)
                totals[kind] += 1
                picked[kind] += kind_of_overheard(db, message, understood, policy) is not None
    shares = {kind: picked[kind] / total for kind, total in totals.items()}
    print("| Kind | Messages | Picked out |\n|---|---|---|")
    for kind, total in totals.most_common():
        print(f"| {kind} | {total:,} | {picked[kind]} ({shares[kind]:.1%}) |")
    has_passed = shares["dialogue"] <= MOST_DIALOGUE and shares["opener_answered"] >= FEWEST_OPENERS
    raise SystemExit(0 if has_passed else 1)


if __name__ == "__main__":
    main()
