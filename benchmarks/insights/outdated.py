"""How well the outdated-answer check tells changed facts from harmless edits.

    python -m benchmarks.insights.outdated DATA_FOLDER [--seed N ...]

Stores an answer for each of 100 articles, edits them all, syncs, and reads the report.
"""

import argparse
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.insights.cases import BASE_URL, make_cases
from benchmarks.insights.installation import Installation, read_articles
from bots.contract import Message, Person, Place
from bots.insights.report.gather import list_outdated
from bots.ledger import records
from bots.ledger.tables import Kind, State
from citedesk.wiring.insights import after_sync
from citedesk.wiring.ledger import open_ledger


def flagged_cases(site, articles, cases):
    site.sync(articles | {case.doc_id: case.before for case in cases}, base_url=BASE_URL)
    now = datetime.now(UTC)
    with open_ledger(site.settings) as ledger:
        with ledger.write() as db:
            db.execute(records.questions.delete())
            for number, case in enumerate(cases):
                place = Place("slack", "C1", str(number))
                message = Message(place, str(number), Person("U1"), case.doc_id, now)
                record = records.add(db, message, Kind.DIRECT)
                reply = case.reply(style=number // 2 % 3)
                records.store_reply(db, record.id, reply, now, state=State.POSTED)
        after_sync(site.settings)
        untouched = articles.keys() - {case.doc_id for case in cases}
        edited = {name: text for case in cases for name, text in case.after.items()}
        site.sync({name: articles[name] for name in untouched} | edited, base_url=BASE_URL)
        after_sync(site.settings)
        with ledger.read() as db:
            return {answer.question: answer for answer in list_outdated(db)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, nargs="+", default=[101])
    options = parser.parse_args()
    articles = read_articles(options.data)
    made, flagged = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        site = Installation(Path(scratch))
        for seed in options.seed:
            cases = make_cases(articles, seed)
            found = flagged_cases(site, articles, cases)
            for case in cases:
                for row in ((case.changes_a_fact, case.kind), (case.changes_a_fact, "ALL")):
                    made[row] += 1
                    flagged[row] += case.doc_id in found
                if (case.doc_id in found) != case.changes_a_fact:
                    print(f"wrong: seed {seed}, {case.kind} in {case.doc_id}: {case.words[:100]}")
    for row in sorted(made, key=lambda row: (not row[0], row[1] == "ALL", row[1])):
        side = "fact changed" if row[0] else "harmless"
        print(f"{side:<14}{row[1]:<26}{flagged[row]:>4} of {made[row]:>3} flagged")


if __name__ == "__main__":
    main()
