"""Speed and memory beside other stacks. Run it on an idle Linux machine."""

import argparse
from pathlib import Path

from benchmarks.speed import side_by_side, startup, syncs

PARTS = {"peers": side_by_side.compare, "startup": startup.compare, "syncs": syncs.compare}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds plausible and aws-docs")
parser.add_argument("work", type=Path, help="a folder for the peers' environments and indexes")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
(options.work / "stores").mkdir(parents=True, exist_ok=True)
for part in options.parts:
    PARTS[part](options.data.resolve(), options.work.resolve(), options.repeats)
