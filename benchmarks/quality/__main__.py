"""Reruns every quality figure. The first run embeds about 32,000 passages."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.quality import tables
from benchmarks.quality.bench import NAMES, Bench

TABLES = {
    "retrieval": tables.retrieval,
    "answers": tables.answers,
    "removed": tables.removed,
    "noise": tables.noise,
    "unrelated": tables.unrelated,
    "stock": tables.stock,
}
OTHER_BENCHMARKS = ("claims", "routing")
PARTS = [*TABLES, *OTHER_BENCHMARKS]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of the data sets")
parser.add_argument("work", type=Path, help="a folder for the indexes and the stock stack")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--sets", nargs="+", choices=NAMES, default=NAMES)
parser.add_argument("--failures", action="store_true", help="list the failing questions")
options = parser.parse_args()
bench = Bench(options.data.resolve(), options.work.resolve(), options.sets)
for part in options.parts:
    print(f"\n## {part}\n", flush=True)
    if part in TABLES:
        TABLES[part](bench)
    else:
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}", bench.data], check=True)
if options.failures:
    tables.failures(bench)
