"""An evaluation as tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bots.terminal import printable
from rag.evaluation.record import Comparison, Record
from rag.evaluation.scoring import SHARES
from rag.evaluation.strictness import Suggestion
from rag.text.markdown import shorten

LONGEST_QUESTION = 200
_LABELS = {
    "median_characters": "median answer (characters)",
    "median_ms": "median latency (ms)",
    "p95_ms": "p95 latency (ms)",
    "llm_calls": "model calls per question",
    "unreadable": "unreadable verdicts",
}


def print_record(record: Record) -> None:
    """The totals come last, where a long list of failures leaves them on the screen."""
    console = Console(markup=False, emoji=False, highlight=False)
    if record.failures:
        console.print(f"Failing questions: {len(record.failures)}", style="bold")
        for failure in record.failures:
            question = shorten(failure.question, LONGEST_QUESTION)
            console.print(printable(f"{failure.id}: {question}\n    {failure.why}"), soft_wrap=True)
        console.print()
    console.print(_totals(record))
    if record.comparison:
        console.print("", *_changes(record.comparison), sep="\n", soft_wrap=True)
    if record.suggestion:
        _print_suggestion(record.suggestion, console)


def _totals(record: Record) -> Table:
    rows = []
    for name, value in record.metrics.items():
        row = [_LABELS.get(name, name), _figure(name, value)]
        if record.comparison:
            before = record.comparison.before.get(name)
            change = None if value is None or before is None else value - before
            row += [_figure(name, before), _figure(name, change, "+") if change else ""]
        rows.append(row)
    compared = ("Now", "Saved", "Change") if record.comparison else ("Value",)
    return _table(("Measure", *compared), rows)


def _changes(comparison: Comparison) -> list[str]:
    lines = [
        printable(f"{label} since the saved run: {', '.join(ids) or 'none'}")
        for label, ids in (("Fixed", comparison.fixed), ("Broken", comparison.broken))
    ]
    if comparison.added or comparison.removed:
        lines.append(
            f"The totals are over different questions: {comparison.added} added, "
            f"{comparison.removed} removed."
        )
    return lines


def _print_suggestion(suggestion: Suggestion, console: Console) -> None:
    measures = list(suggestion.tried[suggestion.strictness])
    rows = (
        [name, *(_figure(measure, metrics[measure]) for measure in measures)]
        for name, metrics in suggestion.tried.items()
    )
    console.print()
    console.print(_table(("Strictness", *measures), rows))
    advice = f"\nSuggested: CITEDESK_STRICTNESS={suggestion.strictness}\n{suggestion.reason}"
    console.print(advice, soft_wrap=True)


def _figure(name: str, value: float | None, sign: str = "") -> str:
    decimals = 3 if name in SHARES else 2 if name == "llm_calls" else 0
    return "-" if value is None else f"{value:{sign},.{decimals}f}"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(columns[0], box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns[1:]:
        table.add_column(column, justify="right")
    for row in rows:
        table.add_row(*map(Text, row))
    return table
