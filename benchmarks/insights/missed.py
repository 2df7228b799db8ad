"""How well closeness alone tells a missed article from a gap in the docs.

    python -m benchmarks.insights.missed QUESTION_FILE

Asks the index in CITEDESK_DATA_DIR, without a chat model. The file's labels say what is covered.
"""

import argparse
import asyncio
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from bots.contract import Message, Person, Place
from bots.insights.gaps.listing import list_gaps
from bots.insights.tables import gap_questions
from bots.ledger import records
from bots.ledger.tables import Kind, State
from citedesk.settings import load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.insights import build_review
from citedesk.wiring.ledger import open_ledger
from rag.evaluation.questions import read_questions


async def declined(review, cases):
    """Each question that was not found, with the gap that it would be alone."""
    now, asked = datetime.now(UTC), {}
    for case in cases:
        reply = await review.answerer().answer(case.question)
        place = Place("slack", "C1", case.id)
        message = Message(place, case.id, Person(case.id), case.question.text, now)
        with review.ledger.write() as db:
            record = records.add(db, message, Kind.DIRECT)
            records.store_reply(db, record.id, reply, now, state=State.POSTED)
        if reply.outcome == "not_found":
            asked[record.id] = case
    await review.run()
    with review.ledger.read() as db:
        return [
            (case, gap)
            for id_, case in asked.items()
            for gap in list_gaps(db, gap_questions.c.question_id == id_)
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("questions", type=Path)
    cases, settings = read_questions(parser.parse_args().questions), load_settings()
    with tempfile.TemporaryDirectory() as scratch:
        aside = settings.model_copy(update={"data_dir": Path(scratch), "database_url": None})
        with open_ledger(aside) as ledger:
            review = build_review(settings, ledger, open_index(settings))
            found = asyncio.run(declined(review, cases))
    for label, is_missed in (("missed article", True), ("doc gap", False)):
        listed = [(case, gap) for case, gap in found if bool(gap.missed) == is_missed]
        covered = sum(case.answerable for case, _ in listed)
        right = sum(gap.article.doc_id in case.gold_docs for case, gap in listed if gap.article)
        print(
            f"{label}: {len(listed)} questions, {covered} covered, {right} with the right article"
        )


if __name__ == "__main__":
    main()
