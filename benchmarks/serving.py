"""The memory of `citedesk serve` on both platforms, and what a sync costs an answer. Linux only.

    python -m benchmarks.serving [DATA] [--questions 60] [--syncs 100]

Questions come one after another, with the answer cache off, and are timed from the event to the
post. The same questions are then asked while a re-ingest embeds nearly every passage anew.
With --syncs, it follows the memory through that many such syncs, with a question after each.
"""

import asyncio
import statistics
import time

from benchmarks.served import Served, argument_parser, served
from citedesk.settings import load_settings
from citedesk.wiring.sync import build_syncer
from ingestion.sync import Request
from tests.scenarios.crowd import Crowd

WARM_UP = 6


class Stopwatch:
    def __init__(self, bot: Served) -> None:
        self.bot, self.crowd = bot, Crowd(bot.slack, bot.discord)
        self.sync_megabytes = 0

    async def milliseconds(self, text: str) -> float:
        began = time.perf_counter()
        await self.crowd.answers([await self.crowd.ask(text)])
        return 1000 * (time.perf_counter() - began)

    async def during_sync(self, text: str) -> float:
        """Asked again unless a sync's process ran from the question to the answer."""
        while True:
            await self.bot.keep_syncing()
            if not self.bot.sync_peak_megabytes():
                await asyncio.sleep(0.02)
                continue
            taken = await self.milliseconds(text)
            if megabytes := self.bot.sync_peak_megabytes():
                self.sync_megabytes = max(self.sync_megabytes, megabytes)
                return taken


async def follow_memory(watch: Stopwatch, syncs: int) -> None:
    """The syncs run in this process, which spares each the start of one."""
    bot = watch.bot
    syncer = build_syncer(load_settings(bot.serve.settings, env_file=None))
    print("| Syncs | Memory | Peak | Threads | Open files | Memory maps |\n" + "|---" * 6 + "|")
    for number in range(1, syncs + 1):
        bot.edit_docs()
        if not (record := await asyncio.to_thread(syncer.sync, Request(force=True))).changed:
            raise SystemExit(f"The sync changed nothing: {record.summary}")
        await watch.milliseconds(bot.questions[number % len(bot.questions)])
        if number in (1, syncs) or number % 10 == 0:
            sizes = f"{bot.megabytes()} MB", f"{bot.peak_megabytes()} MB"
            cells = number, *sizes, *bot.open_handles().values()
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


async def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--questions", type=int, default=60)
    parser.add_argument("--syncs", type=int, default=0)
    options = parser.parse_args()
    async with served(options.data, CITEDESK_CACHED_ANSWERS="0") as bot:
        watch, questions = Stopwatch(bot), bot.questions[: options.questions]
        began = time.perf_counter()
        await bot.serve.start()
        print(f"Ready after {time.perf_counter() - began:.1f} s.\n")
        for text in bot.questions[-WARM_UP:]:
            await watch.milliseconds(text)
        if options.syncs:
            await follow_memory(watch, options.syncs)
            return
        print("| | Median answer | 90th percentile | Peak memory of `serve` |\n|---|---|---|---|")
        medians = []
        for label, ask in (("Usually", watch.milliseconds), ("During a sync", watch.during_sync)):
            times = [await ask(text) for text in questions]
            medians.append(statistics.median(times))
            slow = statistics.quantiles(times, n=10)[-1]
            print(f"| {label} | {medians[-1]:.0f} ms | {slow:.0f} ms | {bot.peak_megabytes()} MB |")
        while bot.is_syncing:
            watch.sync_megabytes = max(watch.sync_megabytes, bot.sync_peak_megabytes())
            await asyncio.sleep(0.1)
        await watch.milliseconds(questions[0])
        print(f"\nA sync makes the median answer take {medians[1] / medians[0]:.2f} times as long.")
        print(f"Peak memory once the new index is live: {bot.peak_megabytes()} MB for `serve`,")
        print(f"and {watch.sync_megabytes} MB for the sync's own process.")


if __name__ == "__main__":
    asyncio.run(main())
