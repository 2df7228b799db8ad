"""HTML and JSX inside Markdown: the tags go, and what a reader would see stays."""

import html
import re

from ingestion.formats.content import Resolver
from ingestion.formats.markdown.templates import callout, remove_between
from rag.text.markdown import fenced

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_VALUE = rf"""(?:"[^"<]*+"|'[^'<]*+'|"[^"\n]*+"|{_BRACES}|[^\s"'<>{{]++)"""
_ATTRIBUTES = rf"(?:\s++(?:[\w:@.-]++(?:\s*+=\s*+{_VALUE})?|{_BRACES}))*+"
_TAG = re.compile(rf"<(/?)([A-Za-z][\w.-]*+)({_ATTRIBUTES})\s*+(/?) ?>|</?>")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)=\{?(["'])(.*?)\2""")
_CLOSING = re.compile(r"</([A-Za-z][\w.-]*)\s*>")
_LINK = re.compile(rf"<(a|Link)({_ATTRIBUTES})\s*>((?:[^<]|<(?!/?(?:a|Link)\b))*+)</\1>")
_HEADING = re.compile(rf"<h([1-6])({_ATTRIBUTES})\s*>((?:[^<]|<(?!/?h[1-6]))*+)</h\1>")
_TABLE = re.compile(r"<table\b(?:[^<]|<(?!/?table\b))*+</table>")
_PRE = re.compile(r"<pre\b[^<>]*>((?:[^<]|<(?!/?pre\b))*+)</pre>")
_NAMED_HEADING = re.compile(
    r"""^(#{1,6} [^<\n]*)<a (?:name|id)=["']([^"'\s]+)["'] ?/?>(?:</a>)?(.*)""", re.M
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")

_UNSEEN = ("script", "style", "svg", "video", "audio", "iframe", "noscript", "head", "Head")
_ALWAYS_TAGS = frozenset({"br", "hr", "img", "p", "li", "wbr"})
_WRAPPERS = {"b": "**", "strong": "**", "summary": "**", "code": "`", "kbd": "`", "tt": "`"}
_BLOCKS = frozenset({"p", "div", "ul", "ol", "details", "section", "aside", "blockquote", "hr"})
_BADGES = frozenset({"Required", "Optional", "Deprecated", "Beta", "Experimental"})


def remove_tags(text: str, resolve: Resolver) -> str:
    if "<" in text:
        text = _NAMED_HEADING.sub(r"\1\3 {#\2}", text)
        closed = set(_CLOSING.findall(text))
        for name in closed.intersection(_UNSEEN):
            opening = re.compile(rf"^[ \t]*<{name}\b|<{name}\s+\w|(?<=>)<{name}\b", re.M)
            text = remove_between(text, opening, re.compile(f"</{name}>"))
        text = _TABLE.sub(lambda found: _table(found[0], resolve), text)
        text = _PRE.sub(lambda found: f"\n{fenced(_TAG.sub('', found[1]))}\n", text)
        text = _HEADING.sub(_heading, _LINK.sub(_link, text))
        text = _TAG.sub(_Replacer(closed), text)
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]).replace("\xa0", " "), text)
    return text


def _attributes(text: str) -> dict[str, str]:
    return {name: value for name, _, value in _ATTRIBUTE.findall(text)}


def _table(markup: str, resolve: Resolver) -> str:
    # Imported here because most Markdown needs no HTML parser.
    from ingestion.formats.html import fragment_to_markdown

    return f"\n\n{fragment_to_markdown(markup, resolve)}\n\n"


def _link(found: re.Match[str]) -> str:
    attributes = _attributes(found[2])
    target, label = attributes.get("href") or attributes.get("to"), " ".join(found[3].split())
    return f"[{label}](<{target}>)" if target and label else found[3]


def _heading(found: re.Match[str]) -> str:
    anchor = _attributes(found[2]).get("id")
    words = " ".join(found[3].split())
    return f"\n\n{'#' * int(found[1])} {words}{f' {{#{anchor}}}' if anchor else ''}\n\n"


class _Replacer:
    """Gives each tag's stand-in, in document order."""

    def __init__(self, closed: set[str]) -> None:
        self._closed = closed
        self._item_numbers: list[int] = []
        """For each open list, its next number; 0 for bullets."""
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
            return "" if closes else _component(name, _attributes(attributes))
        return self._element(name.lower(), bool(closes), tag)

    def _element(self, name: str, closes: bool, tag: re.Match[str]) -> str:
        line = tag.string[max(tag.start() - 2000, 0) : tag.start()].rpartition("\n")[2]
        if name == "summary" and not closes:
            self._in_long_summary = tag.string[tag.end() : tag.end() + 1] == "\n"
        if name in _WRAPPERS:
            return "" if name == "summary" and self._in_long_summary else _WRAPPERS[name]
        if name in ("ul", "ol"):
            numbers = self._item_numbers
            self._item_numbers = numbers[:-1] if closes else [*numbers, int(name == "ol")]
        if line.lstrip().startswith("|"):
            return " " if name in _BLOCKS or name in ("br", "li") else ""
        if name == "li" and not closes:
            return ("\n" if line.strip() else "") + self._bullet()
        starts_line = name == "br" or name in _BLOCKS
        return "\n" if starts_line and _TAG.sub("", line).strip(" -*+.0123456789") else ""

    def _bullet(self) -> str:
        if not self._item_numbers or not self._item_numbers[-1]:
            return "- "
        self._item_numbers[-1] += 1
        return f"{self._item_numbers[-1] - 1}. "


def _component(name: str, props: dict[str, str]) -> str:
    """What a component shows is unknown; these props are the ones that usually carry facts."""
    if name in _BADGES:
        return f"({name.lower()})"
    title = props.get("title") or props.get("label") or props.get("summary") or ""
    if plan := props.get("plan") or props.get("tier"):
        return f"{title or 'This'} is part of the {plan.capitalize()} plan."
    label = callout(props.get("type") or name, title)
    words = " ".join(filter(None, (label, props.get("description") or props.get("text"))))
    return words and f"{words} "
