"""What a reader sees on one page: rows of text, each in the pieces that wide gaps part."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from ingestion.formats.content import Resolver
from rag.text.decoding import normalize
from rag.text.markdown import escape, lowered, raised, struck

MAX_SHAPES = 2000
"""Lines, fills and links that are looked at on a page. A page with more is a drawing."""
STAMP_CHARACTERS = 60
"""A scan may have this much real text on it, such as a page number."""
DARK = 50
"""Of 255: a colour with no more red, green or blue than this passes for black."""

MARKER = re.compile(r"[•●▪◦■○·\uf0b7\uf0a7\uf0d8–*-]|\d{1,2}[.)]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LINE_END_HYPHENS = (0x02, 0xFFFE)

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


class _Letter(NamedTuple):
    left: float
    right: float
    base: float
    size: float
    text: str
    """With the space before it."""
    angle: int
    is_struck: bool
    link: str


class Piece(NamedTuple):
    left: float
    right: float
    base: float
    size: float
    text: str
    markdown: str


Row = list[Piece]


@dataclass(slots=True)
class Page:
    bottom: float
    top: float
    rows: list[Row] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    """Its horizontal lines."""
    is_scanned: bool = False
    needs_ocr: bool = False
    left_out: set[str] = field(default_factory=set)

    def in_margin(self, row: Row, share: float) -> bool:
        return not share < (row[0].base - self.bottom) / (self.top - self.bottom) < 1 - share


def read_page(source: Any, text: Any, resolve: Resolver) -> Page:
    left, bottom, right, top = source.get_bbox()
    page, drawing = Page(bottom, top), _Drawing(source, resolve)
    seen, unseen, unmapped = _letters(text, drawing, (left, bottom, right, top))
    is_picture = drawing.pictured > 0.3 * (right - left) * (top - bottom)
    if unmapped > 0.1 * len(seen) or (is_picture and len(seen) < STAMP_CHARACTERS):
        # A scanner's own OCR lies over the picture, unseen.
        page.is_scanned, page.needs_ocr = True, bool(unmapped) or not unseen
        seen, unseen = [] if page.needs_ocr else unseen, []
    elif not seen and (drawing.pictured or len(drawing.fills) > 10):
        page.is_scanned = page.needs_ocr = True
    angle = max(counts := Counter(one.angle for one in seen), key=counts.__getitem__, default=0)
    problems = {
        "invisible text": unseen,
        "characters that its font does not name": unmapped,
        "text at an angle, such as a watermark": len(counts) > 1,
    }
    page.left_out = {reason for reason, found in problems.items() if found}
    page.rows = _rows([letter for letter in seen if letter.angle == angle])
    page.rules = [] if angle else drawing.rules
    return page


class _Drawing:
    """All on a page but its text."""

    def __init__(self, page: Any, resolve: Resolver) -> None:
        self.rules: list[Box] = []
        self.fills: list[Box] = []
        self.pictured = 0.0
        self.links: list[tuple[Box, str]] = []
        self._bars: dict[int, tuple[Box, int]] = {}
        """The black rectangles by their place in `fills`, each with its turn in the painting."""
        self._turns: dict[bytes, int] = {}
        for turn, shape in enumerate(page.get_objects()):
            if shape.type in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM):
                self._turns[bytes(shape.raw)] = turn
                continue
            left, bottom, right, top = box = _bounds(shape)
            if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictured += (right - left) * (top - bottom)
            is_rule = top - bottom < min(3, right - left)
            if not is_rule and len(self.fills) < MAX_SHAPES and _is_black_rectangle(shape.raw):
                self._bars[len(self.fills)] = box, turn
            (self.rules if is_rule else self.fills).append(box)
        del self.rules[MAX_SHAPES:], self.fills[MAX_SHAPES:]
        self._strikes = [(x, (y + top) / 2, right) for x, y, right, top in self.rules]
        for at in range(min(raw.FPDFPage_GetAnnotCount(page), MAX_SHAPES)):
            self._annotation(page, at, resolve)
        self._heights = np.array([height for _, height, _ in self._strikes])

    def _annotation(self, page: Any, at: int, resolve: Resolver) -> None:
        note, area = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, area)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            lines, quad = [], raw.FS_QUADPOINTSF()
            for n in range(min(raw.FPDFAnnot_CountAttachmentPoints(note), 100)):
                raw.FPDFAnnot_GetAttachmentPoints(note, n, quad)
                lines.append((quad.x1, (quad.y1 + quad.y3) / 2, quad.x2))
            self._strikes += lines or [(area.left, (area.bottom + area.top) / 2, area.right)]
        elif action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note)):
            target = ctypes.create_string_buffer(2000)
            raw.FPDFAction_GetURIPath(page.pdf, action, target, len(target))
            if target.value and (url := resolve(target.value.decode(errors="replace"))):
                self.links.append(((area.left, area.bottom, area.right, area.top), url))
        raw.FPDFPage_CloseAnnot(note)

    def bars(self, run: Any, y: float) -> list[tuple[Box, list[Box]]]:
        """Those that hide this run at a height, each with what was painted over it in between."""
        turn = self._turns.get(bytes(run), math.inf)
        return [
            (box, [] if painted > turn else self.fills[at + 1 :])
            for at, (box, painted) in self._bars.items()
            if box[1] <= y <= box[3] and (painted > turn or _is_black(run))
        ]

    def strikes(self, base: float, size: float) -> list[tuple[float, float, float]]:
        """The lines at the height of the middle of such letters."""
        through = np.flatnonzero(abs(self._heights - base - 0.33 * size) < 0.2 * size)
        return [self._strikes[at] for at in through]


def _is_black(shape: Any) -> bool:
    colour = [ctypes.c_uint() for _ in "rgba"]
    is_known = raw.FPDFPageObj_GetFillColor(shape, *colour)
    return bool(is_known) and max(part.value for part in colour[:3]) <= DARK


def _is_black_rectangle(shape: Any) -> bool:
    """Filled, opaque, upright and not clipped, so that it hides all within its bounds."""
    fill, stroke, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    count = raw.FPDFPath_CountSegments(shape)
    if count not in (4, 5) or not _is_black(shape) or raw.FPDFPageObj_HasTransparency(shape):
        return False
    corners = set()
    for at in range(count):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(shape, at), x, y)
        corners.add((round(x.value, 1), round(y.value, 1)))
    raw.FPDFPath_GetDrawMode(shape, fill, stroke)
    raw.FPDFPageObj_GetMatrix(shape, matrix := raw.FS_MATRIX())
    is_upright = [len(set(axis)) for axis in (corners, *zip(*corners, strict=True))] == [4, 2, 2]
    is_clipped = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(shape)) > 0
    return bool(fill.value) and is_upright and not (is_clipped or matrix.a * matrix.b)


def _bounds(shape: Any) -> Box:
    box: Box = shape.get_bounds()
    while shape := shape.container:
        box = shape.get_matrix().on_rect(*box)
    return box


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def _letters(text: Any, drawing: _Drawing, page: Box) -> tuple[list[_Letter], list[_Letter], int]:
    """Those that show, those that do not, and how many have no known meaning."""
    seen: list[_Letter] = []
    unseen: list[_Letter] = []
    handle, box, x, y = text.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    unmapped, typed, space, last = 0, 0, "", b""
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        letter = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if letter.isspace():
            space = " " if letter not in "\r\n" else space
            typed += not raw.FPDFText_IsGenerated(handle, at)
            continue
        if raw.FPDFText_HasUnicodeMapError(handle, at) == 1 or letter < " ":
            unmapped, letter = unmapped + 1, "\ufffd"
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        if bytes(run := raw.FPDFText_GetTextObject(handle, at)) != last:
            typed = 0
            last, (size, angle) = bytes(run), _size_and_angle(handle, at)
            shows = _shows(handle, at, run, drawing, (box.left + box.right) / 2, y.value)
            strikes = [] if angle else drawing.strikes(y.value, size)
            bars = drawing.bars(run, (box.bottom + box.top) / 2)
        middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        left, right, base = box.left, box.right, y.value
        if angle:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            left, base = x.value * cos + y.value * sin, y.value * cos - x.value * sin
            right = left + abs((box.right - box.left) * cos) + abs((box.top - box.bottom) * sin)
        if typed == 1 and seen and 0 < left - seen[-1].right < 8 * size:
            left = seen[-1].right  # One space, however far a justified line stretches it.
        is_struck = any(start <= middle[0] <= end for start, _, end in strikes)
        link = next((url for area, url in drawing.links if _holds(area, *middle)), "")
        found = _Letter(left, right, base, size, space + letter, angle, is_struck, link)
        is_covered = any(
            _holds(bar, *middle) and not any(_holds(fill, *middle) for fill in over)
            for bar, over in bars
        )
        (seen if shows and not is_covered and _holds(page, *middle) else unseen).append(found)
        typed, space = 0, ""
    return seen, unseen, unmapped


def _size_and_angle(text: Any, at: int) -> tuple[float, int]:
    raw.FPDFText_GetMatrix(text, at, matrix := raw.FS_MATRIX())
    size = abs(raw.FPDFText_GetFontSize(text, at)) * math.hypot(matrix.c, matrix.d)
    return size, 10 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) % 360


def _shows(text: Any, at: int, run: Any, drawing: _Drawing, x: float, y: float) -> bool:
    mode, colour = raw.FPDFTextObj_GetTextRenderMode(run), [ctypes.c_uint() for _ in "rgba"]
    if mode != raw.FPDF_TEXTRENDERMODE_FILL or not raw.FPDFText_GetFillColor(text, at, *colour):
        return bool(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    *rgb, opacity = (part.value for part in colour)
    return opacity > 0 and (min(rgb) < 250 or any(_holds(fill, x, y) for fill in drawing.fills))


def _rows(letters: list[_Letter]) -> list[Row]:
    """From the top. A raised or lowered letter belongs to the row of its larger neighbours."""
    lines: list[list[list[_Letter]]] = []
    anchor = None
    for run in sorted(_runs(letters), key=lambda run: -_main(run).base):
        main = _main(run)
        if not anchor or anchor.base - main.base > 0.55 * max(anchor.size, main.size):
            lines.append([])
            anchor = main
        anchor = max(anchor, main, key=lambda letter: letter.size)
        lines[-1].append(run)
    in_order = (sorted(line, key=lambda run: run[0].left) for line in lines)
    rows = ([_piece(run) for run in _runs([*chain(*line)], join_markers=True)] for line in in_order)
    return list(map(_unstretched, rows))


def _unstretched(row: Row) -> Row:
    """Joins the words of a justified line: they differ in width, and yet their gaps are equal."""
    tied = set()
    for at, three in enumerate(zip(row, row[1:], row[2:], strict=False), 1):
        first, second, third = three
        are_even = (
            abs((second.left - first.right) - (third.left - second.right)) < 0.05 * first.size
        )
        widths = sorted(piece.right - piece.left for piece in three)
        differ = all(wider - width > 0.1 * first.size for width, wider in pairwise(widths))
        if are_even and differ and not any(" " in piece.text for piece in three):
            tied |= {at, at + 1}
    pieces: list[Row] = []
    for at, piece in enumerate(row):
        pieces += [] if at in tied else [[]]
        pieces[-1].append(piece)
    return list(map(joined, pieces))


def joined(row: Row) -> Piece:
    text, markdown = " ".join(p.text for p in row), " ".join(p.markdown for p in row)
    return row[0]._replace(right=row[-1].right, text=text, markdown=markdown)


def _runs(letters: list[_Letter], join_markers: bool = False) -> Iterator[list[_Letter]]:
    run: list[_Letter] = []
    for letter in letters:
        if run:
            size, gap = max(letter.size, run[-1].size), letter.left - run[-1].right
            is_marker = join_markers and len(run) < 4 and MARKER.fullmatch(_words(run).strip())
            reach = size * (3 if is_marker else 0.95)
            if abs(letter.base - run[-1].base) > 0.55 * size or not -1.5 * size < gap < reach:
                yield run
                run = []
            elif gap > 0.25 * size and letter.text[0] != " " and is_marker:
                letter = letter._replace(text=f" {letter.text}")
        run.append(letter)
    yield from filter(None, [run])


def _main(run: list[_Letter]) -> _Letter:
    """A letter of its ordinary size: the largest, unless that is only an initial or a bullet."""
    return sorted(run, key=lambda letter: -letter.size)[len(run) // 10]


def _words(letters: list[_Letter]) -> str:
    text = "".join(letter.text for letter in letters)
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return normalize(joined).translate(_LIGATURES)


def _piece(run: list[_Letter]) -> Piece:
    main = _main(run)

    def style(letter: _Letter) -> tuple[int, bool, str]:
        rise = (letter.base - main.base) / (main.size or 1)
        is_small = letter.size < 0.9 * main.size
        shift = 1 if rise > (0.15 if is_small else 0.28) else -(is_small and rise < -0.07)
        return shift, letter.is_struck, letter.link

    markdown = ""
    for (shift, is_struck, link), group in groupby(run, style):
        words = _words(list(group))
        part = (escape, raised, lowered)[shift](words.strip())
        part = struck(part) if is_struck else part
        markdown += " " * (words[0] == " ") + (f"[{part}]({link})" if link else part)
    return Piece(
        run[0].left, run[-1].right, main.base, main.size, _words(run).strip(), markdown.strip()
    )
