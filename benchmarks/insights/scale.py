"""The report and the work after a sync, on a small and a large ledger.

    python -m benchmarks.insights.scale DATA_FOLDER [--rows 100000]

Both ledgers hold the same 1,000 unanswered questions and the same 100 answers from the article
that is then edited, so only the number of other answers differs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.insights.installation import Installation, read_articles
from bots.insights.report.gather import gather
from citedesk.wiring.index import open_index
from citedesk.wiring.insights import after_sync, build_gate
from citedesk.wiring.ledger import open_ledger
from tests.bots.insights.traffic import Traffic, sqlite_steps

UNANSWERED = 1000
AFFECTED = 100
REFUNDS = "# Refunds\n\nYou can request a refund within {} days of your first payment.\n"
HEATMAPS = "# Heatmaps\n\nYou can print your heatmap: open it and click Print.\n"


def measure(label, work, site):
    start = time.perf_counter()
    steps = sqlite_steps(work, site.settings)
    print(f"  {label:<42}{time.perf_counter() - start:>7.2f} s{steps:>14,} SQLite steps")


def time_report(site, label, *options):
    environment = os.environ | {"CITEDESK_DATA_DIR": str(site.settings.data_dir)}
    command = (sys.executable, "-m", "citedesk", "report", *options)
    start = time.perf_counter()
    subprocess.run(command, env=environment, cwd=site.docs.parent, check=True, capture_output=True)
    print(f"  {label:<42}{time.perf_counter() - start:>7.2f} s")


def run(site, articles, rows):
    print(f"{rows:,} rows")
    site.sync(articles | {"refunds.md": REFUNDS.format(30)})
    view = open_index(site.settings).view()
    others = [p for key in view.documents() if key[1] != "refunds.md" for p in view.document(*key)]
    with open_ledger(site.settings) as ledger:
        traffic = Traffic(ledger, view)
        traffic.unanswered(UNANSWERED)
        traffic.answered(AFFECTED, view.document("docs", "refunds.md"))
        traffic.answered(rows - UNANSWERED - AFFECTED, others)
        time_report(site, "report --json, nothing reviewed yet", "--json")
        after_sync(site.settings)
        measure("after a sync that changed nothing", after_sync, site)
        measure("choosing the gate's sample", build_gate, site)
        site.sync(articles | {"refunds.md": REFUNDS.format(14), "heatmaps.md": HEATMAPS})
        measure("after one edit and one new article", after_sync, site)
        with ledger.read() as db:
            report = gather(db, datetime.now(UTC))
        closed = sum(gap.asked for gap in report.closed_gaps)
        print(f"    {len(report.outdated)} answers flagged, {closed} questions closed")
        for options in ((), ("--json",), ("--csv", "r.csv"), ("--html", "r.html")):
            time_report(site, " ".join(["report", *options[:1]]), *options)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    for rows in (2 * UNANSWERED, options.rows):
        with tempfile.TemporaryDirectory() as scratch:
            run(Installation(Path(scratch)), read_articles(options.data), rows)


if __name__ == "__main__":
    main()
