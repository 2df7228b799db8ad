"""One answer for each question while everything goes wrong. Linux only.

    python -m benchmarks.chaos [DATA] [--questions 1000] [--kills 5] [--rate 6] [--minutes 45]
    python -m benchmarks.chaos --instant --questions 100000

After --minutes, or on SIGTERM, it stops asking, lets the bot finish, and reports on what was asked.
Exits with 1 if a reply is lost, doubled or misplaced, or an acknowledgement or heartbeat missed.
With --instant the bot is kept as busy as it can be, so lateness is reported and does not fail.
"""

import argparse
import asyncio
import gc
import random
import signal
import sys
import time
from contextlib import suppress

from benchmarks import instant
from benchmarks.served import Served, argument_parser, served
from bots.ledger import queue
from bots.ledger.database import Ledger
from tests.scenarios.crowd import Crowd
from tests.standins.chat import Said
from tests.standins.slack.sockets import ACK_SECONDS

CHANNELS = 100
REPEATED = RATE_LIMITED = 0.05
HEARTBEAT_SECONDS = 2.0
"""Discord asks for one every 41 s, which would hide most stalls."""
SETTLE_SECONDS = 600
PROGRESS_SECONDS = 30
LOOK_SECONDS = 0.1
RATE, INSTANT_RATE = 6, 200
MOST_WAITING = 300
"""With --instant, asking pauses here, far below the point at which the queue turns people away."""


class Storm:
    def __init__(self, bot: Served, options: argparse.Namespace) -> None:
        self.bot, self.options = bot, options
        self.crowd = Crowd(bot.slack, bot.discord, channels=CHANNELS)
        self.random = random.Random(options.seed)
        self.repeats = self.refusals = self.kills = self.peak_megabytes = 0
        self.recoveries: list[float] = []
        self.is_asking = True
        bot.discord.heartbeat_seconds = HEARTBEAT_SECONDS
        # Sending a late event again would restart its clock. A dead socket's events are resent.
        bot.slack.resend_after = SETTLE_SECONDS
        bot.slack.rate_limit = bot.discord.rate_limit = self._rate_limit

    async def run(self) -> None:
        await self.bot.serve.start()
        await self.bot.keep_syncing()
        progress = asyncio.create_task(self._show_progress())
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as patience, asyncio.TaskGroup() as self._tasks:
                self._tasks.create_task(self._ask())
                await self._kill_and_sync()
                patience.reschedule(asyncio.get_running_loop().time() + SETTLE_SECONDS)
                await self._settle()
        progress.cancel()
        self._note_memory()

    def stop_asking(self) -> None:
        self.is_asking = False

    def _rate_limit(self, operation: str) -> float | None:
        """Discord's rate limits do not apply to acknowledging an interaction."""
        if operation == "ack" or self.random.random() >= RATE_LIMITED:
            return None
        self.refusals += 1
        return 1

    async def _ask(self) -> None:
        """People go on asking while the bot is down."""
        due, answered = time.monotonic(), 0
        while self.is_asking and len(self.crowd.asked) < self.options.questions:
            await asyncio.sleep(due - time.monotonic())
            due += 1 / self.options.rate
            if not self.options.instant:
                await self.crowd.ask(self.random.choice(self.bot.questions))
            elif len(self.crowd.asked) - answered < MOST_WAITING:
                await self.crowd.ask(instant.question(len(self.crowd.asked)))
            else:
                due = time.monotonic() + LOOK_SECONDS
                answered = self._answered()
                continue
            if self.random.random() < REPEATED:
                self.repeats += 1
                await self.crowd.repeat(self.random.choice(self.crowd.asked[-100:]))

    async def _kill_and_sync(self) -> None:
        """Each kill waits for its share of the questions, and for the bot to be at work again."""
        bot, total, kills = self.bot, self.options.questions, self.options.kills
        answered_at_start = 0
        while self.is_asking and (self.kills < kills or len(self.crowd.asked) < total):
            await bot.keep_syncing()
            await asyncio.sleep(LOOK_SECONDS)
            is_due = self.kills < kills and len(self.crowd.asked) >= total * (self.kills + 1) / (
                kills + 1
            )
            if is_due and (self._answered() > answered_at_start or not self.crowd.waiting()):
                self._note_memory()
                await bot.kill()
                self.kills, answered_at_start = self.kills + 1, self._answered()
                self._tasks.create_task(self._time_recovery(self.crowd.waiting()))
                await bot.serve.start()
                await bot.keep_syncing()

    async def _time_recovery(self, unfinished: list[Said]) -> None:
        killed = time.monotonic()
        while not set(unfinished).isdisjoint(self.crowd.waiting()):
            await asyncio.sleep(0.25)
        self.recoveries.append(time.monotonic() - killed)

    async def _settle(self) -> None:
        """Until nothing more can come: a second copy would be late, by the time of a lease."""
        path = self.bot.serve.folder / "data" / "ledger.sqlite3"
        with Ledger.at_path(path) as ledger:
            while self.crowd.waiting() or await ledger.fetch(queue.depth) != (0, 0):
                await asyncio.sleep(0.25)
        while self.bot.is_syncing or self.bot.slack.unacknowledged_events:
            await asyncio.sleep(0.25)
        self.bot.note_finished_sync()

    async def _show_progress(self) -> None:
        began = time.monotonic()
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            counts = f"{len(self.crowd.asked):,} asked, {len(self.crowd.waiting())} waiting"
            print(
                f"{time.monotonic() - began:.0f} s: {counts}, {self.kills} kills", file=sys.stderr
            )
            # The stand-ins keep every message, and a collection that walked them would stall both.
            gc.collect()
            gc.freeze()

    def _answered(self) -> int:
        return len(self.crowd.asked) - len(self.crowd.waiting())

    def _note_memory(self) -> None:
        self.peak_megabytes = max(self.peak_megabytes, self.bot.peak_megabytes())


def report(storm: Storm, seconds: float) -> bool:
    """Prints the result, and returns whether it passes."""
    bot, audit = storm.bot, storm.crowd.audit()
    slack, gaps = bot.slack, bot.discord.heartbeat_gaps
    replies = storm.crowd.replies()
    faults = {
        "Lost": len(audit.lost),
        "Doubled": len(audit.doubled),
        "Posted in the wrong place": len(audit.stray),
        'Told "I can\'t answer right now"': sum(
            "can't answer" in posts[0].text for posts in replies.values() if posts
        ),
        "Slack events never acknowledged": len(slack.unacknowledged_events),
    }
    if storm.options.instant:
        wrong = sum(not instant.answers(posts[0], to) for to, posts in replies.items() if posts)
        faults["Declined, or given another's answer"] = wrong
    delays = {
        f"Slack acknowledgements later than {ACK_SECONDS} s": slack.missed_acks,
        "Missed Discord heartbeats": sum(gap >= 2 * HEARTBEAT_SECONDS for gap in gaps),
    }
    latest_beat = max([*gaps, HEARTBEAT_SECONDS]) - HEARTBEAT_SECONDS
    figures = {
        "Questions": f"{len(storm.crowd.asked):,} in {seconds:.0f} s",
        "Repeated events, 429s, kills": f"{storm.repeats}, {storm.refusals}, {storm.kills}",
        "Re-ingests that got to their end": bot.syncs_finished,
        **faults,
        **delays,
        "Slowest Slack acknowledgement": f"{max(slack.ack_seconds, default=0):.2f} s",
        "Latest Discord heartbeat": f"{latest_beat:.2f} s late",
        "Longest from a kill to the last unfinished answer": (
            f"{max(storm.recoveries, default=0):.0f} s"
        ),
        "Peak memory of `serve`": f"{storm.peak_megabytes} MB",
    }
    print("| Measure | Result |\n|---|---|")
    for name, value in figures.items():
        print(f"| {name} | {value} |")
    return not any(faults.values()) and (storm.options.instant or not any(delays.values()))


async def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=5)
    parser.add_argument(
        "--rate", type=float, help=f"a second: {RATE}, or {INSTANT_RATE} with --instant"
    )
    parser.add_argument("--instant", action="store_true", help="no index, models or syncs")
    parser.add_argument("--minutes", type=float, default=45, help="the longest time to ask for")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.rate = options.rate or (INSTANT_RATE if options.instant else RATE)
    async with instant.served() if options.instant else served(options.data) as bot:
        storm, began = Storm(bot, options), time.monotonic()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, storm.stop_asking)
        asyncio.get_running_loop().call_later(60 * options.minutes, storm.stop_asking)
        await storm.run()
        has_passed = report(storm, time.monotonic() - began)
    raise SystemExit(0 if has_passed else 1)


if __name__ == "__main__":
    asyncio.run(main())
