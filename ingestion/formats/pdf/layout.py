"""A page's rows in reading order: paragraphs, columns of them, and tables."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ingestion.formats.pdf.page import MARKER, Box, Piece, Row, joined
from rag.text.line_ends import continued, ends_a_sentence, runs_on
from rag.text.markdown import pipe_table

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Layout:
    rules: list[Box]
    words: set[str]
    body_size: float

    def markdown(self, rows: list[Row]) -> str:
        return "\n\n".join(self._blocks(rows)).replace("\xad", "")

    def _blocks(self, rows: list[Row]) -> Iterator[str]:
        lines: list[Piece] = []
        at = 0
        while at < len(rows):
            band, spans = _band(rows, at)
            columns = [[_within(row, spans, n) for row in band] for n in range(len(spans))]
            texts = [[joined(row) for row in column if row] for column in columns]
            if len(spans) > 1 and all(map(_is_prose, texts)) and not self._is_ruled(band, spans):
                lines += [line for text in texts for line in text]
            elif len(band := self._table_rows(band, spans)) > 1:
                yield from self._paragraphs(lines)
                yield self._table(band, spans)
                lines = []
            else:
                band = [rows[at]]
                lines.append(joined(rows[at]))
            at += len(band)
        yield from self._paragraphs(lines)

    def _has_rule(self, above: Row, below: Row, spans: list[Span]) -> bool:
        """One that reaches across the first gutter, or fills a cell beside it: no underline."""
        gutter = (spans[0][1] + spans[1][0]) / 2
        return any(
            below[0].base < bottom < above[0].base and left <= gutter <= right
            for left, bottom, right, _ in self.rules
        )

    def _is_ruled(self, band: list[Row], spans: list[Span]) -> bool:
        return sum(self._has_rule(*pair, spans) for pair in pairwise(band)) > 1

    def _table_rows(self, band: list[Row], spans: list[Span]) -> list[Row]:
        """Without the text below it, which starts in the first column and has no other."""
        if len(band[0]) < 2:
            return []
        for at, (above, row) in enumerate(pairwise(band), 1):
            is_sentence = row[-1].left < spans[0][1] and ends_a_sentence(row[0].text)
            if is_sentence and not _wraps(above[0], row[0]):
                band = band[:at]
                break
        end = 1 + max(at for at, row in enumerate(band) if row[-1].left > spans[0][1] or not at)
        while end < len(band) and _wraps(band[end - 1][0], band[end][0]):
            end += 1
        return band[:end]

    def _table(self, band: list[Row], spans: list[Span]) -> str:
        is_ruled = self._is_ruled(band, spans)
        table: list[list[list[Piece]]] = []
        for above, row in pairwise([[], *band]):
            cells = [_within(row, spans, n) for n in range(len(spans))]
            if above and is_ruled and self._has_rule(above, row, spans):
                goes_on = False
            elif above and is_ruled and not cells[0]:
                goes_on = True
            else:
                pairs = zip(table[-1], cells, strict=True) if above else ()
                wraps = [bool(old) and _wraps(old[-1], new[0]) for old, new in pairs if new]
                goes_on = bool(wraps) and all(wraps) and (is_ruled or not all(cells))
            if not goes_on:
                table.append([[] for _ in spans])
            for old, new in zip(table[-1], cells, strict=True):
                old += [joined(new)] if new else []
        return pipe_table([[self._flowed(cell) for cell in row] for row in table])

    def _flowed(self, lines: list[Piece]) -> str:
        texts = [line.markdown for line in lines]
        return "".join([*(continued(*pair, self.words) for pair in pairwise(texts)), *texts[-1:]])

    def _paragraphs(self, lines: list[Piece]) -> Iterator[str]:
        edges: dict[float, float] = {}
        for line in lines:  # Each column has its own.
            edges[line.left // 100] = max(line.right, edges.get(line.left // 100, 0))
        paragraphs: list[list[list[Piece]]] = []
        for above, line in zip([None, *lines], lines, strict=False):
            drop = above.base - line.base if above else 0
            goes_on = above and runs_on(above.text, line.text) and drop < 2.5 * line.size
            if (
                not above
                or abs(above.size - line.size) > 1
                or not (goes_on or 0 < drop < 1.7 * line.size)
            ):
                paragraphs.append([[line]])
            elif not _marker(line) and (
                (goes_on and len(above.text) > 15)
                or _is_full(above, line, edges[above.left // 100])
            ):
                paragraphs[-1][-1].append(line)
            else:
                paragraphs[-1].append([line])
        for paragraph in paragraphs:
            text = "\n".join(_as_item(flow[0], self._flowed(flow)) for flow in paragraph)
            is_heading = paragraph[0][0].size > 1.15 * self.body_size and len(text) < 150
            yield f"**{text}**" if is_heading and "\n" not in text else text


def _band(rows: list[Row], start: int) -> tuple[list[Row], list[Span]]:
    """The rows from `start` that leave the same gutters free, and the columns between those."""
    spans, end = _covered([], rows[start]), start + 1
    while end < len(rows) and rows[end - 1][0].base - rows[end][0].base < 3.5 * rows[end][0].size:
        wider = _covered(spans, rows[end])
        # The lines of two columns need not be level, so the second may begin a little lower.
        if len(wider) < len(spans) or (len(wider) == 1 and end > start + 1):
            break
        spans, end = wider, end + 1
    return rows[start:end], spans


def _covered(spans: list[Span], row: Row) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((piece.left, piece.right) for piece in row)]):
        if merged and left < merged[-1][1] + row[0].size / 2:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _within(row: Row, spans: list[Span], column: int) -> Row:
    return [piece for piece in row if bisect(spans, (piece.left, float("inf"))) == column + 1]


def _is_prose(lines: list[Piece]) -> bool:
    """Sentences run from line to line in a column of text, and not in one of a table."""
    running = sum(len(a.text) > 12 and runs_on(a.text, b.text) for a, b in pairwise(lines))
    has_sentences = any(ends_a_sentence(line.text) for line in lines)
    return running >= max(1, 0.15 * len(lines)) and (
        has_sentences or running > 0.8 * len(lines) > 8
    )


def _wraps(above: Piece, line: Piece) -> bool:
    return above.base - line.base < 1.45 * line.size and runs_on(above.text, line.text)


def _is_full(above: Piece, line: Piece, edge: float) -> bool:
    """Whether the next line's first word had no room on this one."""
    word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
    return above.text.endswith(("-", "\xad")) or (
        len(above.text) > 28 and above.right + word > edge
    )


def _marker(line: Piece) -> str:
    first, _, rest = line.text.partition(" ")
    return first if rest and MARKER.fullmatch(first) else ""


def _as_item(first: Piece, markdown: str) -> str:
    marker = _marker(first)
    return re.sub(r"^\S+", marker if marker[0].isdigit() else "-", markdown) if marker else markdown
