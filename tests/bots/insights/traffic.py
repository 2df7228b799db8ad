"""Fills a ledger with three months of invented questions about an index's passages."""

import random
from datetime import UTC, datetime, timedelta

from sqlalchemy import Engine, event, func, insert, select

from bots.insights.queries import batches
from bots.ledger import records
from bots.ledger.database import upsert
from bots.ledger.tables import Kind, State, citations, passages, questions, votes
from rag.quotation import quotation

STEPS_PER_TICK = 100
ASKING = ("Can I {} my {}?", "How do I {} the {}?", "is there a way to {} a {}", "{} {} possible?")
VERBS = "pause lease translate print encrypt donate insure fax schedule duplicate auction rename"
THINGS = (
    "heatmap, survey, chatbot, invoice, session replay, mobile app, warehouse, podcast, webinar, "
    "newsletter, coupon, forum, calendar, contract, certificate, avatar, wallet, firewall"
)


class Traffic:
    def __init__(self, ledger, view):
        self._ledger, self._view, self._rng = ledger, view, random.Random(1)
        self._now = datetime.now(UTC)

    def answered(self, count, cited):
        """One in three gets a helpful vote."""
        excerpts = {passage: quotation([(passage, passage.text)])[0] for passage in cited}
        for batch in batches(self._rng.choices(cited, k=count), 5000):
            texts = [(f"What about {one.heading_path}?", excerpts[one]) for one in batch]
            with self._ledger.write() as db:
                ids = self._insert(db, "answered", texts)
                stored = [_passage_row(passage) for passage in set(batch)]
                db.execute(upsert(db, passages).on_conflict_do_nothing(), stored)
                rows = [
                    {"question_id": id_, "passage_hash": records.passage_hash(p), "quote": p.text}
                    for id_, p in zip(ids, batch, strict=True)
                ]
                db.execute(insert(citations).values(n=1), rows)
                voted = [{"question_id": id_, "voted_at": self._moment()} for id_ in ids[::3]]
                db.execute(insert(votes).values(user_id="U1", helpful=True), voted)

    def unanswered(self, count):
        choose = self._rng.choice
        wordings = (
            choose(ASKING).format(choose(VERBS.split()), choose(THINGS.split(", ")))
            for _ in range(count)
        )
        with self._ledger.write() as db:
            self._insert(db, "not_found", [(text, "The docs don't say.") for text in wordings])

    def _moment(self):
        return self._now - timedelta(days=self._rng.uniform(1, 90))

    def _insert(self, db, outcome, texts):
        first = (db.scalar(select(func.max(questions.c.id))) or 0) + 1
        shared = {"platform": "slack", "channel_id": "C1", "intent": "document", "outcome": outcome}
        shared |= {"kind": Kind.DIRECT, "state": State.POSTED, "generation": self._view.generation}
        rows = [
            dict.fromkeys(("key", "message_id", "thread_id"), str(id_))
            | dict.fromkeys(("asked_at", "answered_at"), self._moment())
            | {"id": id_, "text": text, "answer": answer, "conversation": f"slack:C1:{id_}"}
            | {"user_id": f"U{self._rng.randrange(20_000)}", "ms": self._rng.randrange(100, 900)}
            | {"link": f"https://chat.example.com/{id_}"}
            for id_, (text, answer) in enumerate(texts, first)
        ]
        db.execute(insert(questions).values(shared), rows)
        return [row["id"] for row in rows]


def _passage_row(passage):
    names = (column.name for column in passages.c if column.name != "hash")
    return {"hash": records.passage_hash(passage)} | {n: getattr(passage, n) for n in names}


def sqlite_steps(work, settings):
    """Its virtual machine's steps count the work, whatever else the computer is doing."""
    ticks = []

    def on_connect(connection, _):
        connection.set_progress_handler(lambda: ticks.append(None), STEPS_PER_TICK)

    event.listen(Engine, "connect", on_connect)
    try:
        work(settings)
    finally:
        event.remove(Engine, "connect", on_connect)
    return len(ticks) * STEPS_PER_TICK
