"""The report as one CSV table that a spreadsheet can filter by its first column."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict

from bots.insights.shapes import Report
from rag.text.markdown import CONTROL, one_line

COLUMNS = ("section", "date", "item", "count", "detail", "document", "link")
Row = tuple[str, str, str, int | str, str, str, str]


def render_csv(report: Report) -> str:
    """Starts with a byte order mark, without which Excel garbles Korean."""
    sheet = io.StringIO()
    # Quoting every text keeps a semicolon from starting a cell where it is the separator.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for row in (*_figures(report), *_findings(report)):
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return "\ufeff" + sheet.getvalue()


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell, or any part that it splits off, as a formula."""
    pieces = one_line(CONTROL.sub(" ", cell)).split(";")
    return ";".join("'" + piece if _starts_formula(piece) else piece for piece in pieces)


def _starts_formula(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text)
    first = next((c for c in plain if c.isprintable() and c not in ' "'), "")
    return first in ("=", "+", "-", "@")


def _figures(report: Report) -> Iterator[Row]:
    for name, count in (asdict(report.totals) | asdict(report.usage)).items():
        yield "total", "", name, count, "", "", ""
    for day in report.days:
        for name, count in (asdict(day.totals) | asdict(day.usage)).items():
            yield "day", str(day.date), name, count, "", "", ""
    for name, count in asdict(report.time_to_person).items():
        yield "time to a person", "", name, count, "", "", ""
    for channel in report.channels:
        wait = {"median_seconds_to_a_person": channel.time_to_person.median_seconds}
        for name, count in (asdict(channel.totals) | wait).items():
            yield "channel", "", name, count, channel.name, "", ""
    for topic in report.topics:
        for name, count in asdict(topic.totals).items():
            yield "topic", "", name, count, topic.title, "", topic.url


def _findings(report: Report) -> Iterator[Row]:
    kinds = {
        "gap": report.lacking,
        "missed article": report.missed,
        "closed gap": report.closed_gaps,
    }
    for section, gaps in kinds.items():
        for gap in gaps:
            when, wordings = report.local(gap.last_asked), " | ".join(gap.questions)
            doc_id = gap.article.doc_id if gap.article else ""
            yield section, when, gap.topic, gap.askers, wordings, doc_id, " ".join(gap.links)
    for case in report.conversations:
        said = " | ".join(f"Asked: {one.question} Bot: {one.reply}" for one in case.exchanges)
        yield "conversation", report.local(case.last_asked), case.label, "", said, "", case.link
    for stale in report.outdated:
        when, change = report.local(stale.found_at), f"Was: {stale.old} Now: {stale.new or 'gone'}"
        yield "outdated", when, stale.question, "", change, stale.doc_id, stale.link
    for voted in report.downvoted:
        article, detail = voted.article, f"{voted.helpful} helpful"
        yield "downvoted", "", article.title, voted.unhelpful, detail, article.doc_id, article.url
    for handoff in report.handoffs:
        yield "hand-off", report.local(handoff.since), handoff.question, "", "", "", handoff.link
    for sync in report.syncs:
        detail = f"{sync.added} added, {sync.updated} updated, {sync.removed} removed. {sync.note}"
        yield "sync", report.local(sync.at), sync.status, "", detail, "", ""
