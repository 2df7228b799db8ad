"""JSON Lines in, JSON Lines out: one result for each line, in order, whatever the line holds."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rag.errors import UsageError
from rag.files.jsonl import Record, parse_records
from rag.text.decoding import decode, read_text
from rag.text.json_line import json_line

Values = dict[str, Any]


def run_batch(path: Path, work: Callable[[Values], Values], failed: Values, label: str) -> None:
    """`work` raises UsageError for a bad line, whose result is then `failed` with the `error`."""
    records = list(parse_records(_read(path)))
    bad = []
    # On a terminal the results themselves show the progress.
    with progress(label, records, shown=not sys.stdout.isatty()) as advance:
        for record in records:
            result = _result(record, work, failed)
            if "error" in result:
                bad.append(f"line {record.line}: {result['error']}")
            print(json_line({"id": _identifier(record), **result}), flush=True)
            advance()
    if bad:
        others = f" In all, {len(bad)} lines are wrong; see `error` in their results."
        raise UsageError(f"{path}, {bad[0]}." + others * (len(bad) > 1))


@contextmanager
def progress(
    label: str, items: Sequence[Any], *, shown: bool = True
) -> Iterator[Callable[[], None]]:
    """A bar on a terminal's stderr; elsewhere a line for each tenth of a long job."""
    if shown and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=len(items))
            yield lambda: bar.advance(task)
        return
    done = 0

    def advance() -> None:
        nonlocal done
        done += 1
        if shown and (done % max(len(items) // 10, 10) == 0 or done == len(items) >= 10):
            print(f"{label}: {done}/{len(items)}", file=sys.stderr)

    yield advance


def _read(path: Path) -> str:
    if str(path) != "-":
        return read_text(path)
    try:
        return decode(sys.stdin.buffer.read())
    except UnicodeError:
        raise UsageError("Standard input is not text. Send JSON Lines in UTF-8.") from None


def _identifier(record: Record) -> Any:
    given = record.values.get("id", str(record.line))
    return str(given) if isinstance(given, float) and not math.isfinite(given) else given


def _result(record: Record, work: Callable[[Values], Values], failed: Values) -> Values:
    try:
        return {**failed, "error": record.problem} if record.problem else work(record.values)
    except UsageError as error:
        return {**failed, "error": str(error)}
