"""The desk's own throughput, with answers and posts that take no time.

    python -m benchmarks.queue [--questions 1000] [--stored 100000]

Each question is stored, claimed, answered with two citations, posted and recorded. PostgreSQL is
started on loopback with fsync on, and shares the cores with the replicas.
"""

import argparse
import asyncio
import multiprocessing
import statistics
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Text, cast, func, insert, literal, select

from bots.contract import Message, Person, Place
from bots.ledger import queue
from bots.ledger.database import Ledger
from bots.ledger.tables import Kind, State, questions
from citedesk.settings import Settings
from citedesk.wiring.desk import build_desk
from citedesk.wiring.ledger import ledger_path, open_ledger
from rag.exchange import Citation
from tests.bots.desk.office import ANSWER, REFUNDS, MemoryPlatform, ScriptedAnswerer, until
from tests.standins.servers import PostgresServer

CHANNELS = 100
MOST_WAITING = 100
ASKED_BETWEEN_LOOKS = 20
REPLY = replace(
    ANSWER,
    text="A sentence of an answer. " * 24,
    citations=tuple(Citation(n, replace(REFUNDS, doc_id=f"{n}.md"), "word " * 40) for n in (1, 2)),
    log=("a line of the graph's log, of the usual length",) * 6,
)


class DurableServer(PostgresServer):
    durable = True


async def serve(settings: Settings, numbers: range, start: Any) -> tuple[float, float, list[float]]:
    """Its seconds, its CPU seconds, and how long each question took to store."""
    answerer, stop, stores = ScriptedAnswerer(), asyncio.Event(), []
    answerer.reply = REPLY
    with open_ledger(settings) as ledger:
        desk = build_desk(settings, ledger, answerer, [MemoryPlatform()])
        running = asyncio.create_task(desk.run(stop))
        await until(lambda: desk.context.usable)
        await asyncio.to_thread(start.wait)
        began, cpu = time.perf_counter(), time.process_time()
        for sent, number in enumerate(numbers):
            if sent % ASKED_BETWEEN_LOOKS == 0:
                await fewer_than(MOST_WAITING, ledger)
            place = Place("slack", f"C{number % CHANNELS}", f"m{number}")
            author, now = Person(f"U{number}"), datetime.now(UTC)
            asked = time.perf_counter()
            await desk.receive(Message(place, place.thread_id, author, "Refunds?", now, True))
            stores.append(time.perf_counter() - asked)
        await fewer_than(1, ledger)
        spent = time.perf_counter() - began, time.process_time() - cpu, stores
        stop.set()
        await running
    return spent


async def fewer_than(waiting: int, ledger: Ledger) -> None:
    """On all replicas together. It looks seldom, since that counts as the desk's CPU."""
    while sum(await ledger.fetch(queue.depth)) >= waiting:
        await asyncio.sleep(0.1)


def replica(settings: Settings, numbers: range, start: Any) -> tuple[float, float, list[float]]:
    return asyncio.run(serve(settings, numbers, start))


def fill(settings: Settings, count: int) -> None:
    """Finished questions, which the queue must not be slowed by."""
    numbers = select(literal(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count))
    name = cast(numbers.c.n, Text)
    old = {"kind": Kind.DIRECT, "state": State.POSTED, "asked_at": datetime.now(UTC)}
    same = [literal(value, questions.c[column].type) for column, value in old.items()]
    rows = select(name.label("key"), name.label("conversation"), *same).where(numbers.c.n <= count)
    with open_ledger(settings) as ledger, ledger.write() as db:
        db.execute(insert(questions).from_select(["key", "conversation", *old], rows))
        if not ledger.embedded:
            db.exec_driver_sql("ANALYZE")


def size_and_posted(settings: Settings) -> tuple[int, int]:
    with open_ledger(settings) as ledger:
        ledger.drop_deleted_text()
        with ledger.read() as db:
            posted = db.scalar(select(func.count()).where(questions.c.posted_at.is_not(None)))
            if ledger.embedded:
                return ledger_path(settings).stat().st_size, posted
            return db.scalar(select(func.pg_database_size(func.current_database()))), posted


def measure(label: str, url: str | None, replicas: int, count: int, stored: int) -> None:
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, spawn.Manager() as manager:
        places = {"data_dir": Path(folder), "config": Path(folder) / "none.toml"}
        settings = Settings(database_url=url, queue_limit=10 * count, **places)
        fill(settings, stored)
        empty, _ = size_and_posted(settings)
        start = manager.Barrier(replicas)
        shares = [(settings, range(n, count, replicas), start) for n in range(replicas)]
        with spawn.Pool(replicas) as pool:
            seconds, cpu, stores = zip(*pool.starmap(replica, shares, 1), strict=True)
        full, posted = size_and_posted(settings)
    slow_store = statistics.quantiles([one for share in stores for one in share], n=100)[-1]
    print(
        f"| {label} | {replicas} | {stored:,} | {posted:,} of {count:,} "
        f"| {count / max(seconds):.0f} | {1000 * sum(cpu) / count:.1f} "
        f"| {1000 * slow_store:.0f} | {(full - empty) / count / 1000:.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", nargs="?", help="Not used.")
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--stored", type=int, default=100_000)
    parser.add_argument("--sqlite-only", action="store_true")
    options = parser.parse_args()
    print(
        "| Ledger | Replicas | Rows before | Posted | Questions/s | Desk CPU, ms each "
        "| Storing, p99 ms | kB each |\n" + "|---" * 8 + "|"
    )
    measure("SQLite", None, 1, options.questions, options.stored)
    with nullcontext() if options.sqlite_only else DurableServer() as server:
        for replicas in (1, 3) if server else ():
            measure(
                "PostgreSQL", server.new_database(), replicas, options.questions, options.stored
            )


if __name__ == "__main__":
    main()
