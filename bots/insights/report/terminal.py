"""The report as tables in a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bots.insights.shapes import BANDS, ENDINGS, EVIDENCE, Conversation, Day, Gap, Report
from rag.text.markdown import CONTROL, shorten
from rag.text.plurals import count_of

ROWS = 10
DAYS = 14
Section = tuple[str, Sequence[str], Sequence[Sequence[object]]]


def print_report(report: Report, console: Console) -> None:
    totals, usage = report.totals, report.usage
    cases = count_of(totals.cases, "case")
    console.print(Text(f"{cases}, {report.period}" if report.days else cases, style="bold"))
    for ending, label in ENDINGS.items():
        console.print(Text(f"  {label:<22}{getattr(totals, ending):>9,}"))
    if totals.resolved_by_staff:
        console.print(Text(f"Resolved: {totals.who_resolved}."))
    console.print(Text(f"Time to a person: {report.time_to_person.in_words}."))
    console.print(Text("\n" + count_of(totals.questions, "question"), style="bold"))
    for band, count in totals.bands().items():
        console.print(Text(f"  {BANDS[band]:<22}{count:>9,}"))
    console.print(
        Text(
            f"Answer time: median {usage.median_ms:,} ms, 95th percentile {usage.p95_ms:,} ms. "
            f"Model calls: {usage.llm_calls:,}. Tokens: {usage.tokens:,}."
        )
    )
    for title, columns, rows in _sections(report):
        console.print(Text(f"\n{title}" + ("" if rows else ": none"), style="bold"))
        if rows:
            console.print(_table(columns, rows))


def _table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    return table


def _cell(value: object) -> Text:
    """Users' text is never read as markup, and its escape sequences never reach the terminal."""
    return Text(CONTROL.sub(" ", str(value)))


def _sections(report: Report) -> Iterator[Section]:
    bands = "Helpful", "No vote", "Unhelpful", "Not found", "Other", "Errors"
    yield "By day", ("Day", "Asked", *bands), [_day_row(day) for day in report.days[-DAYS:]]
    cases = "Cases", *ENDINGS.values()
    channels = [
        (c.name, c.totals.cases, *c.totals.endings().values(), c.time_to_person.median)
        for c in report.channels
    ]
    yield _first("By channel", ("Channel", *cases, "To a person"), channels)
    topics = [(t.title, t.totals.cases, *t.totals.endings().values()) for t in report.topics]
    yield _first("Top topics", ("Topic", *cases), topics)
    nearest = "Askers", "Topic", "Nearest article", "Id"
    yield _first("Doc gaps", nearest, _gap_rows(report.lacking))
    missed = _gap_rows(report.missed)
    yield _first("Articles that the bot missed", ("Askers", "Topic", "Article", "Id"), missed)
    yield _first(
        "Closed gaps", ("Askers", "Topic", "Answered by", "Id"), _gap_rows(report.closed_gaps)
    )
    said = [_conversation_row(one) for one in report.conversations]
    yield _first("Recent conversations, worst first", ("Ending", "Asked", "Last reply"), said)
    stale = [(_linked(o.question, o.link), o.old, o.new or "(removed)") for o in report.outdated]
    yield _first("Outdated answers", ("Question", "The docs said", "They now say"), stale)
    voted = [
        (v.unhelpful, v.helpful, _linked(v.article.title, v.article.url)) for v in report.downvoted
    ]
    yield _first("Articles that draw down-votes", ("Unhelpful", "Helpful", "Article"), voted)
    waiting = [(report.local(h.since), _linked(h.question, h.link)) for h in report.handoffs]
    yield _first("Hand-offs still waiting", ("Since", "Question"), waiting)
    syncs = [
        (report.local(s.at), s.status, s.added, s.updated, s.removed, s.note) for s in report.syncs
    ]
    yield _first("Syncs", ("When", "Status", "Added", "Updated", "Removed", "Note"), syncs)


def _first(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Section:
    more = f" (the first {ROWS}; --html, --csv and --json have more)" if len(rows) > ROWS else ""
    return title + more, columns, rows[:ROWS]


def _day_row(day: Day) -> Sequence[object]:
    totals = day.totals
    answered = totals.helpful, totals.no_feedback, totals.unhelpful
    other = totals.clarify + totals.out_of_scope + totals.retracted
    return day.date, totals.questions, *answered, totals.not_found, other, totals.error


def _gap_rows(gaps: Sequence[Gap]) -> list[Sequence[object]]:
    return [
        (gap.askers, _linked(gap.topic, *gap.links[:1]), _article(gap), gap.short_id)
        for gap in gaps
    ]


def _article(gap: Gap) -> str:
    title = gap.article.title if gap.article else ""
    return f"{title} ({EVIDENCE[gap.missed]})" if gap.missed else title


def _conversation_row(one: Conversation) -> Sequence[object]:
    first, last = one.exchanges[0], one.exchanges[-1]
    return one.label, _linked(first.question, one.link), shorten(last.reply or last.note, 200)


def _linked(text: str, link: str = "") -> str:
    return f"{shorten(text, 200)}\n{link}".strip()
