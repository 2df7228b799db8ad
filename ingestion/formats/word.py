"""DOCX, through mammoth and HTML, so that lists and tables are written in one place.

mammoth knows neither hidden text, nor what a style inherits, nor a list's numbers. So those are
settled in the XML before it reads.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import lxml.html
import mammoth
from lxml import etree
from lxml.html import builder

from ingestion.formats.content import Content, Resolver, Unreadable, real_title
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.markdown import leading_title
from rag.files.archive import archive_problem
from rag.text.symbols import as_drawn

MAX_XML_BYTES = 40 * 2**20
"""mammoth holds it all in memory, at some thirty times its size."""

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_HEADING = re.compile(
    r"(?:heading|제목|개요|見出し|标题|überschrift|titre|título|titolo|kop|заголовок) ?([1-9])"
)
_STYLE_MAP = [f"p.Level{n} => h{min(n, 6)}:fresh" for n in range(1, 10)] + ["p.Contents => !"]
_UNREAD = {"{*}oMath": "equations", "{*}chart": "charts", "{*}relIds": "SmartArt"}
_UNREAD |= {f"{_W}altChunk": "embedded documents"}


def read_docx(data: bytes, resolve: Resolver) -> Content:
    if problem := archive_problem(data):
        raise Unreadable(problem)
    parts = _xml_parts(data)
    texts = {name: _parse(xml) for name, xml in parts.items() if _TEXT_PART.fullmatch(name)}
    styles = _Styles(_parse(parts.get("word/styles.xml")))
    lists = _Lists(_parse(parts.get("word/numbering.xml")))
    hidden = [run for root in texts.values() for run in _settle(root, styles, lists)]
    withheld = _markdown(parts, texts, resolve) if hidden else ""
    for element in hidden:
        element.getparent().remove(element)
    left_out = [("hidden text", "hidden")] * bool(hidden) + [
        (name, "cannot be read as text")
        for tag, name in _UNREAD.items()
        if any(root.find(f".//{tag}") is not None for root in texts.values())
    ]
    text = _markdown(parts, texts, resolve)
    title = leading_title(text) or real_title(
        _parse(parts.get("docProps/core.xml")).findtext("{*}title")
    )
    return Content(title, text, left_out=tuple(left_out), withheld=withheld)


def _xml_parts(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [one for one in archive.infolist() if one.filename.endswith((".xml", ".rels"))]
        if sum(one.file_size for one in members) > MAX_XML_BYTES:
            raise Unreadable(f"too large (over {MAX_XML_BYTES // 2**20} MB of XML)")
        return {o.filename: archive.read(o).replace(_STRICT, _W[1:-1].encode()) for o in members}


def _parse(xml: bytes | None) -> Any:
    return etree.fromstring(xml or b"<none/>", etree.XMLParser(resolve_entities=False))


def _value(element: Any, path: str) -> str | None:
    """Of the property at a path such as `rPr/vanish`. One without a value is switched on."""
    path, _, attribute = path.partition("@")
    found = None if element is None else element.find(_W + path.replace("/", f"/{_W}"))
    return (
        None
        if found is None
        else str(found.get(_W + (attribute or "val"), "" if attribute else "1"))
    )


def _set(element: Any, group: str, name: str, value: str) -> None:
    if (properties := element.find(_W + group)) is None:
        element.insert(0, properties := etree.Element(_W + group))
    properties.insert(0, etree.Element(_W + name, {f"{_W}val": value}))


def _is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class _Styles:
    def __init__(self, root: Any) -> None:
        self._by_id = {style.get(f"{_W}styleId"): style for style in root.iter(f"{_W}style")}
        self.inherited = cache(self._inherited)

    def lineage(self, style_id: str | None) -> list[Any]:
        found: list[Any] = []
        while style_id in self._by_id and len(found) < 20:
            found.append(self._by_id[style_id])
            style_id = _value(found[-1], "basedOn")
        return found

    def _inherited(self, path: str, *style_ids: str | None) -> str | None:
        values = (_value(style, path) for one in style_ids for style in self.lineage(one))
        return next(filter(None, values), None)

    def role(self, paragraph: Any) -> str:
        """Its name in the style map. A heading of any name has an outline level."""
        for style in [paragraph, *self.lineage(_value(paragraph, "pPr/pStyle"))]:
            name, level = (_value(style, "name") or "").lower(), _value(style, "pPr/outlineLvl")
            if re.fullmatch(r"toc (?:\d|heading)", name):
                return "Contents"
            if heading := _HEADING.fullmatch("heading 1" if name in ("title", "제목") else name):
                return f"Level{heading[1]}"
            if level:
                return f"Level{int(level) + 1}" if int(level) < 9 else ""
        return ""


class _Lists:
    def __init__(self, root: Any) -> None:
        kinds = {one.get(f"{_W}abstractNumId"): one for one in root.iter(f"{_W}abstractNum")}
        self._starts: dict[tuple[str, int], int] = {}
        for one in root.iter(f"{_W}num"):
            for level in [*kinds.get(_value(one, "abstractNumId"), ()), *one]:
                if start := _value(level, "startOverride") or _value(level, "start"):
                    self._starts[one.get(f"{_W}numId"), int(level.get(f"{_W}ilvl", 0))] = int(start)
        self._counts: Counter[tuple[str, int]] = Counter()

    def next_number(self, list_id: str, level: int) -> int:
        self._counts[list_id, level] += 1
        for deeper in range(level + 1, 9):
            del self._counts[list_id, deeper]
        return self._starts.get((list_id, level), 1) + self._counts[list_id, level] - 1


def _settle(root: Any, styles: _Styles, lists: _Lists) -> Iterator[Any]:
    """Writes what styles say into each paragraph and run, and yields what is hidden."""
    etree.strip_tags(root, f"{_W}fldSimple")  # mammoth would drop the field's value with it.
    for paragraph in list(root.iter(f"{_W}p")):
        style = _value(paragraph, "pPr/pStyle")
        list_id, level = (
            _value(paragraph, path) or styles.inherited(path, style) or "0"
            for path in ("pPr/numPr/numId", "pPr/numPr/ilvl")
        )
        if role := styles.role(paragraph):
            _set(paragraph, "pPr", "pStyle", role)
        elif list_id != "0" and _value(paragraph, "pPr/rPr/del") is None:
            # Of all that mammoth passes on, only a bookmark can carry a number unseen.
            name = f"item:{lists.next_number(list_id, int(level))}"
            etree.SubElement(paragraph, f"{_W}bookmarkStart", {f"{_W}name": name})
    for run in list(root.iter(f"{_W}r")):
        around = next(run.iterancestors(f"{_W}p"), None)
        style_ids = _value(run, "rPr/rStyle"), _value(around, "pPr/pStyle")
        vanish, strike, twice, align, position, font = (
            _value(run, f"rPr/{name}") or styles.inherited(f"rPr/{name}", *style_ids)
            for name in ("vanish", "strike", "dstrike", "vertAlign", "position", "rFonts@ascii")
        )
        for words in run.iterfind(f"{_W}t"):
            words.text = as_drawn(words.text or "", font)
        for symbol in run.findall(f"{_W}sym"):
            code = chr(int(symbol.get(f"{_W}char", "20")[-4:], 16))
            if (drawn := as_drawn(code, symbol.get(f"{_W}font"))) != code:
                symbol.tag, symbol.text = f"{_W}t", drawn
        if _is_on(strike) or _is_on(twice):
            _set(run, "rPr", "strike", "1")
        if re.fullmatch(r"-?(?:[4-9]|\d\d+)", position or "") and _is_short(run):
            align = "subscript" if int(position or 0) < 0 else "superscript"
        if align:
            _set(run, "rPr", "vertAlign", align)
        if _is_on(vanish):
            yield from (part for part in run if part.tag not in (f"{_W}rPr", f"{_W}fldChar"))
    yield from (row for row in root.iter(f"{_W}tr") if _is_on(_value(row, "trPr/hidden")))
    for row in root.iter(f"{_W}tr"):
        for _ in range(min(int(_value(row, "trPr/gridBefore") or 0), 100)):
            row.insert(0, etree.Element(f"{_W}tc"))


def _is_short(run: Any) -> bool:
    """Whole lines are moved up or down for the layout's sake."""
    return len(run.findtext(f"{_W}t") or "") <= 3


def _markdown(parts: dict[str, bytes], texts: dict[str, Any], resolve: Resolver) -> str:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, etree.tostring(texts[name]) if name in texts else xml)
    html = mammoth.convert_to_html(
        packed,
        style_map="\n".join(_STYLE_MAP),
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda _: {}),
    ).value
    body = lxml.html.fragment_fromstring(html.replace("\xad", ""), create_parent="div")
    _place_notes(body)
    for anchor in body.xpath("//a[@id]"):
        item, (kind, _, number) = anchor.getparent(), anchor.get("id").partition(":")
        anchor.drop_tag()
        if kind == "item" and item.tag == "li" and item.getprevious() is None:
            item.getparent().set("start", number)
        if kind == "item" and item.tag == "li" and not (len(item) or item.text):
            item.drop_tree()
    for anchor in body.xpath("//a[starts-with(@href, '#')]"):
        anchor.drop_tag()
    for box in body.xpath("//input"):
        box.tag, box.text = "span", "☑" if box.get("checked") else "☐"
    return fragment_to_markdown(lxml.html.tostring(body, encoding="unicode"), resolve)


def _place_notes(body: Any) -> None:
    """A footnote joins the paragraph that it qualifies, so that they are quoted together."""
    notes = {f"#{note.get('id')}": note for note in body.xpath("ol/li[@id]")}
    for note in notes.values():
        note.xpath(".//a")[-1].drop_tree()  # The arrow that leads back, after a space.
        if last := note.xpath("(.//text())[last()]"):
            setattr(last[0].getparent(), "text" if last[0].is_text else "tail", last[0].rstrip())
        note.drop_tree()
    for link in body.xpath("//sup/a[@id]"):
        if (note := notes.pop(link.get("href"), None)) is None:
            continue
        link.text = link.text.strip("[]")
        for outer in link.xpath("../ancestor::sup"):
            outer.drop_tag()
        for paragraph in note:
            paragraph.tag, paragraph.tail = "span", " " * (paragraph.getnext() is not None)
            paragraph.text = (paragraph.text or "").lstrip()
        block = link.xpath("ancestor::*[self::p or self::li or parent::div]")[-1]
        if block.tag not in ("p", "li"):
            block.addnext(block := lxml.html.Element("p"))
        block.append(builder.SPAN(" (", builder.SUP(link.text), " ", *note, ")"))
