"""A `.jsonl` corpus: one `{id, title, text, url?}` a line."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ingestion.formats.content import Unreadable, fingerprint, links_from
from ingestion.formats.reader import read_markdown_text
from ingestion.sources.base import Failed, Finding, Skipped, Unchanged
from ingestion.sources.findings import findings_of, unreadable
from rag.files.jsonl import Record, parse_records
from rag.text.markdown import one_line

MAX_BAD_LINES = 100


def read_corpus(name: str, text: str, base_url: str, known: Mapping[str, str]) -> Iterator[Finding]:
    seen: set[str] = set()
    bad_lines = 0
    for record in parse_records(text):
        doc_id = _field(record, "id", "_id")
        if problem := _problem(record, doc_id, seen):
            bad_lines += 1
            if bad_lines <= MAX_BAD_LINES:
                yield Skipped(f"{name}, line {record.line}", problem)
            continue
        seen.add(doc_id)
        yield from _document(name, record, doc_id, base_url, known)
    if bad_lines > MAX_BAD_LINES:
        yield Skipped(name, f"{bad_lines - MAX_BAD_LINES:,} more lines are unreadable")
    if not bad_lines and not seen:
        yield Skipped(name, "empty", drop=True)
    if bad_lines:
        # Any of these may be the document on a bad line.
        for doc_id in sorted(documents_from(name, known) - seen):
            yield Failed(doc_id, f"not found in {name}, which has unreadable lines")


def documents_from(name: str, known: Mapping[str, str]) -> set[str]:
    """The indexed documents that came from the corpus file `name`."""
    return {doc_id for doc_id, version in known.items() if version.partition(":")[2] == name}


def _field(record: Record, *names: str) -> str:
    value = next((record.values[name] for name in names if name in record.values), None)
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _problem(record: Record, doc_id: str, seen: set[str]) -> str:
    if record.problem:
        return record.problem
    if not doc_id or not isinstance(record.values.get("text"), str):
        return 'needs an "id" and a "text"'
    return f"repeats the id {doc_id}" if doc_id in seen else ""


def _document(
    name: str, record: Record, doc_id: str, base_url: str, known: Mapping[str, str]
) -> Iterator[Finding]:
    title, text, url = _field(record, "title"), _field(record, "text"), _field(record, "url")
    version = f"{fingerprint(title, text, url, base_url)}:{name}"
    if known.get(doc_id) == version:
        yield Unchanged(doc_id)
        return
    url = url and links_from(base_url and base_url.rstrip("/") + "/")(url)
    try:
        content = read_markdown_text(text, links_from(url))
    except Unreadable as error:
        yield unreadable(doc_id, str(error), known)
        return
    content = replace(content, title=one_line(title) or content.title)
    yield from findings_of(doc_id, content, "", url, version)
