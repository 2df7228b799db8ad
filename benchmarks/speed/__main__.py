"""Speed and memory beside other stacks. Run it on an idle Linux machine."""

import argparse
from pathlib import Path

from benchmarks.speed import side_by_side, startup, syncs, tail
from benchmarks.speed.process import Options

PARTS = {"peers": side_by_side, "startup": startup, "tail": tail, "syncs": syncs}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds the data sets")
parser.add_argument("work", type=Path, help="a folder for the peers' environments and indexes")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument(
    "--peers",
    nargs="*",
    choices=side_by_side.PEERS,
    default=list(side_by_side.PEERS),
    help="ratios are against the first row",
)
parser.add_argument("--questions", type=int, help="ask only so many")
parser.add_argument("--peer-questions", type=int, help="ask the peers only so many")
given = vars(parser.parse_args())
parts = given.pop("parts")
options = Options(**given | {name: given[name].resolve() for name in ("data", "work")})
(options.work / "stores").mkdir(parents=True, exist_ok=True)
for part in parts:
    PARTS[part].compare(options)
