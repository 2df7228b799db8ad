"""HTML and JSX inside Markdown: the tags go, and what a reader would see stays."""

import html
import re
from collections import Counter
from functools import lru_cache

from ingestion.formats import looks
from ingestion.formats.icons import icon_name
from ingestion.formats.markdown.code import BLOCK, without_markers
from ingestion.formats.markdown.components import ATTRIBUTES, TAG, label, props_of, words_of
from ingestion.formats.markdown.inline import icon, image
from ingestion.formats.markdown.page import GAP, Page, line_around, replace_between
from ingestion.formats.markdown.templates import UNKNOWN_VALUE, remove_between
from rag.text.markdown import fenced, lowered, raised, struck, unlinked

_CLOSING = re.compile(r"</([A-Za-z][\w.-]*)\s*>")
_LINK = re.compile(rf"<(a|Link)({ATTRIBUTES})\s*>((?:[^<]|<(?!/?(?:a|Link)\b))*+)</\1>")
_HEADING = re.compile(rf"<h([1-6])({ATTRIBUTES})\s*>((?:[^<]|<(?!/?h[1-6]))*+)</h\1>")
_TABLE = re.compile(r"<table\b(?:[^<]|<(?!/?table\b))*+</table>")
_PRE = re.compile(rf"<pre{ATTRIBUTES}\s*+>((?:[^<]|<(?!/?pre\b))*+)</pre>")
_NAMED_HEADING = re.compile(
    r"""^(#{1,6} [^<\n]*)<a (?:name|id)=["']([^"'\s]+)["'] ?/?>(?:</a>)?(.*)""", re.M
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")

_UNSEEN = ("script", "style", "svg", "video", "audio", "iframe", "noscript", "head", "Head")
_ALWAYS_TAGS = frozenset({"br", "hr", "img", "p", "li", "wbr"})
_WRAPPERS = {"b": "**", "strong": "**", "summary": "**", "code": "`", "kbd": "`", "tt": "`"}
_BLOCKS = frozenset(
    {
        "p",
        "div",
        "ul",
        "ol",
        "details",
        "section",
        "aside",
        "blockquote",
        "hr",
        "figcaption",
        "dt",
        "dd",
    }
)
_MEANINGS = {"sup": raised, "sub": lowered, "del": struck, "s": struck, "strike": struck}
_MEANINGFUL = re.compile(
    rf"<(sup|sub|del|s|strike|span(?=\s))({ATTRIBUTES})\s*+>"
    r"((?:[^<]|<(?!/?(?:su[pb]|del|s|strike|\1)\b))*+)</\1>",
    re.I,
)
_PICTURE = re.compile(
    rf"<(img|i|span|svg|code|\w*Icon\w*)({ATTRIBUTES})\s*+(?:/>|>(?:([^<>\n]{{0,80}})</\1>)?)"
)
_FRAME = re.compile(rf"<iframe({ATTRIBUTES})")
_LIST_TAG = re.compile(r"<(/?)([ou]l|li)\b")
_SUMMARY = re.compile(r"<summary>(?!\n)(?:[^<]|<(?!/?summary))*+")
_BOLD = re.compile(r"</?(?:b|strong)>|\*\*")
_CELL = re.compile(r"(?=<t[dh]\b|</tr>)")


def replace_tags(text: str, page: Page) -> str:
    if "<" in text:
        text = _NAMED_HEADING.sub(
            lambda m: m[0] if "{#" in m[0] else f"{m[1]}{m[3]} {{#{m[2]}}}", text
        )
        text = _PRE.sub(lambda found: f"\n{_code(found[1], page)}\n", text)
        for name in ("math", "select"):
            text = replace_between(
                text,
                re.compile(rf"<{name}{ATTRIBUTES}\s*+>"),
                re.compile(f"</{name}>"),
                lambda tag, inside: page.hidden.hide(
                    _as_html(page.hidden.restore(tag[0] + inside))
                ),
            )
        for attributes in _FRAME.findall(text):
            source = props_of(attributes).get("src", "").partition("?")[0]
            page.leave_out(f"frame {source}", looks.UNREAD_FRAME)
        text = _PICTURE.sub(lambda found: _picture(found, page), text)
        closed = set(_CLOSING.findall(text))
        for name in closed.intersection(_UNSEEN):
            opening = re.compile(rf"^[ \t]*<{name}\b|<{name}\s+\w|(?<=>)<{name}\b", re.M)
            text = remove_between(text, opening, re.compile(f"</{name}>"))
        for _ in range(2):  # One may lie inside another.
            text = _MEANINGFUL.sub(_meaning, text)
        replacer = _Replacer(closed, page)
        text = _TABLE.sub(lambda found: _table(found[0], replacer), text)
        text = _HEADING.sub(_heading, _LINK.sub(_link, text))
        text = TAG.sub(replacer, _SUMMARY.sub(lambda m: _BOLD.sub("", m[0]), text))
    if "&" in text:
        text = _ENTITY.sub(lambda found: _unescape(found[0]), text)
    return text


def _unescape(text: str) -> str:
    return without_markers(html.unescape(text)).replace("\xa0", " ")


def _code(markup: str, page: Page) -> str:
    return page.hidden.hide(
        fenced(_ENTITY.sub(lambda m: _unescape(m[0]), TAG.sub("", markup))), BLOCK
    )


def _meaning(found: re.Match[str]) -> str:
    name, attributes, inside = found[1].lower(), found[2], found[3]
    follows_digit = TAG.sub("", line_around(found)[0][-40:])[-1:].isdecimal()
    if follows_digit and re.fullmatch(r"\d\d", inside) and looks.CENTS.search(attributes):
        return f".{inside}"
    if name == "span":
        props = props_of(attributes)
        is_struck = "line-through" in attributes  # JSX has its style in an expression.
        marks = " ".join(props.get(key, "") for key in ("class", "classname", "style"))
        name = "s" if is_struck else looks.styled_as(marks)
    if not (write := _MEANINGS.get(name)):
        return inside
    return write(inside if write is struck else unlinked(html.unescape(TAG.sub("", inside))))


def _picture(found: re.Match[str], page: Page) -> str:
    name, props, inside = found[1], props_of(found[2]), found[3] or ""
    classes = props.get("class") or props.get("classname") or ""
    said = props.get("aria-label") or props.get("title") or props.get("alt") or ""
    if name == "img":
        return image(said, props.get("src", ""), found, page)
    if name == "code" and classes == "expression":  # GitBook's variable.
        value = page.variables.get(inside.strip().lower())
        return page.added(value or page.leave_out(f"variable {inside}", UNKNOWN_VALUE, GAP))
    if "Icon" in name:
        if imported := re.search(r"icon=\{(\w+)\}", found[2]):
            props["icon"] = "-".join(words_of(imported[1]))
        named = (
            props.get("icon") or props.get("name") or " ".join(words_of(name.replace("Icon", "")))
        )
        return icon(named, found, said) if named else ""
    if "material-" in classes and inside:  # This font draws an icon for its name.
        return icon(inside.replace("_", "-"), found, said)
    is_whole = found[3] is not None or found[0].endswith("/>")
    if icon_name(classes) and (name == "svg" or (is_whole and (name == "i" or not inside))):
        return icon(classes, found, said) + ("" if is_whole else found[0])
    return said + found[0] if name == "svg" else found[0]


def _as_html(markup: str) -> str:
    # Imported here because most Markdown needs no HTML parser.
    from ingestion.formats.html import fragment_to_markdown

    # Its links are resolved with the page's others.
    return fragment_to_markdown(markup, lambda target: target.replace(" ", "%20"))


def _table(markup: str, replacer: "_Replacer") -> str:
    markup = TAG.sub(lambda tag: replacer(tag) if (tag[2] or "")[:1].isupper() else tag[0], markup)
    kept, unseen, column = [], set(), -1
    for part in _CELL.split(markup):  # GitBook marks a hidden column in its header only.
        column = column + 1 if part.startswith(("<td", "<th")) else -1
        if column >= 0 and "data-hidden" in part.partition(">")[0]:
            unseen.add(column)
        kept += [part] * (column not in unseen)
    return f"\n\n{_as_html(''.join(kept))}\n\n"


def _link(found: re.Match[str]) -> str:
    attributes = props_of(found[2])
    target, words = attributes.get("href") or attributes.get("to"), " ".join(found[3].split())
    return f"[{words}](<{target}>)" if target and words else found[3]


def _heading(found: re.Match[str]) -> str:
    anchor = props_of(found[2]).get("id")
    words = " ".join(found[3].split())
    return f"\n\n{'#' * int(found[1])} {words}{f' {{#{anchor}}}' if anchor else ''}\n\n"


@lru_cache(maxsize=1)
def _items_by_list(text: str) -> Counter[int]:
    """By where the list opens."""
    counts, around = Counter[int](), [-1]
    for tag in _LIST_TAG.finditer(text):
        if tag[2] == "li":
            counts[around[-1]] += not tag[1]
        elif not tag[1]:
            around.append(tag.start())
        elif len(around) > 1:
            around.pop()
    return counts


class _Replacer:
    """Gives each tag's stand-in, in document order."""

    def __init__(self, closed: set[str], page: Page) -> None:
        self._closed, self._page = closed, page
        self._step = 0
        self._lists: list[looks.Numbering | None] = []
        """The open ones; None for bullets."""
        self._tip = ""
        self._in_long_summary = False

    def __call__(self, tag: re.Match[str]) -> str:
        closes, name, attributes, is_empty = tag.groups("")
        if not name:
            return "" if "</>" in tag.string[tag.start() : tag.start() + 2000] else tag[0]
        is_markup = is_empty or name in self._closed or name.lower() in _ALWAYS_TAGS
        if not (is_markup or "=" in attributes):
            return tag[0]  # A placeholder such as <your-domain>, or List<String>.
        if name[0].isupper() and not (
            name.isupper() and name.lower() in (*_ALWAYS_TAGS, *_WRAPPERS)
        ):
            if name.endswith("Tooltip") and name in self._closed and not is_empty:
                return self._tooltip(name, tag)
            return "" if closes else self._component(name, tag)
        return self._element(name.lower(), bool(closes), tag)

    def _tooltip(self, name: str, tag: re.Match[str]) -> str:
        """Its tip follows the words that it explains."""
        tip = self._tip
        self._tip = "" if tag[1] else label(name, props_of(tag[3]), True, self._page)
        return f" {tip}" if tag[1] and tip else ""

    def _component(self, name: str, tag: re.Match[str]) -> str:
        props, has_body = props_of(tag[3]), name in self._closed and not tag[4]
        if name in ("Steps", "Step"):
            self._step = self._step + 1 if name == "Step" else 0
            if props.get("title"):
                props["title"] = f"{props.pop('stepnumber', self._step)}. {props['title']}"
        words = label(name, props, has_body, self._page)
        gap = " " * bool(re.search(r"</\w+>$", line_around(tag)[0][-50:]))
        return f"{gap}{words} " if words and has_body else words

    def _element(self, name: str, closes: bool, tag: re.Match[str]) -> str:
        line, rest = line_around(tag)
        in_row = line.lstrip().startswith("|")
        if name == "input" and (props := props_of(tag[3])).get("type") == "checkbox":
            return looks.checkbox(props.get("checked", "false") != "false") + " " * (
                rest[:1] != " "
            )
        if name == "summary" and not closes:
            self._in_long_summary = tag.string[tag.end() : tag.end() + 1] == "\n"
        if name == "summary":
            gap = (" " if in_row else "\n") * bool(closes and rest.strip())
            return "**" * (not self._in_long_summary) + gap
        if name in _WRAPPERS:
            return _WRAPPERS[name]
        if name in ("ul", "ol") and closes:
            del self._lists[-1:]
        elif name in ("ul", "ol"):
            items = _items_by_list(tag.string)[tag.start()]
            self._lists.append(looks.Numbering(props_of(tag[3]), items) if name == "ol" else None)
        if in_row:
            return " " if name in _BLOCKS or name in ("br", "li") else ""
        if name == "li" and not closes:
            return ("\n" if line.strip() else "") + self._bullet(tag)
        starts_line = name == "br" or name in _BLOCKS
        return "\n" if starts_line and TAG.sub("", line).strip(" -*+.0123456789") else ""

    def _bullet(self, tag: re.Match[str]) -> str:
        if not self._lists or not (numbering := self._lists[-1]):
            return "- "
        marker = numbering.marker(props_of(tag[3]).get("value"))
        # A later pass takes a `1.` after another number for one that the site would count on.
        return self._page.hidden.hide(marker) if marker == "1. " and numbering.count > 1 else marker
