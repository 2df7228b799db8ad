"""Recent cases with what the bot said, worst first."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sqlalchemy import Connection, select

from bots.desk.door import Audience
from bots.desk.posts import stored_basis
from bots.insights.gaps.listing import LONGEST_WORDING
from bots.insights.report.counting import Recent
from bots.insights.shapes import VERDICTS, Conversation, Exchange
from bots.insights.tables import lessons
from bots.ledger.cases import handoff_at
from bots.ledger.records import Record, citations_of
from bots.ledger.tables import Kind, State, questions
from rag.exchange import Citation
from rag.text.markdown import plain, shorten
from rag.text.marks import without_marks

MOST_CONVERSATIONS = 100
MOST_EXCHANGES = 8
LONGEST_REPLY = 1000
WITHHELD = "(not shown, since that text may be private)"


def worst_first(
    db: Connection, latest: Sequence[Recent], audience: Audience
) -> tuple[Conversation, ...]:
    order = list(VERDICTS)
    ranked = sorted(sorted(latest, reverse=True), key=lambda one: order.index(one.verdict))
    return tuple(islice(_readable(db, ranked, audience), MOST_CONVERSATIONS))


def _readable(
    db: Connection, cases: Sequence[Recent], audience: Audience
) -> Iterator[Conversation]:
    for last_asked, verdict, ids in cases:
        shown = [ids[0], *ids[1:][1 - MOST_EXCHANGES :]]
        query = select(questions).where(questions.c.id.in_(shown))
        rows = db.execute(query.order_by(*questions.c["asked_at", "id"]))
        records = [Record.of(row) for row in rows]
        if records and all(audience.may_overhear(one.internal_sources) for one in records):
            cited = citations_of(db, shown)
            exchanges = tuple(
                Exchange(
                    shorten(one.text, LONGEST_WORDING),
                    _reply(one, cited[one.id], audience),
                    "" if one.answer else _note(db, one, audience),
                )
                for one in records
            )
            yield Conversation(verdict, last_asked, records[0].link, exchanges)


def _reply(record: Record, cited: Sequence[Citation], audience: Audience) -> str:
    if record.state in (State.SILENT, State.DRAFTED) and record.kind != Kind.PRIVATE:
        return ""
    if not all(audience.may_open(*one) for one in stored_basis(record, cited).documents):
        return WITHHELD
    return shorten(plain(without_marks(record.answer)), LONGEST_REPLY)


def _note(db: Connection, record: Record, audience: Audience) -> str:
    if record.outcome == "answered" and record.intent != "greeting":
        barred = select(*lessons.c["source", "doc_id", "title"]).distinct()
        rows = db.execute(barred.filter_by(question_id=record.id, picked=False))
        titles = sorted(
            title or id_ for source, id_, title in rows if audience.may_open(source, id_)
        )
        return "The answer was retracted." + f" It cited: {', '.join(titles)}." * bool(titles)
    return "The bot called a person." if handoff_at(db, record) else ""
