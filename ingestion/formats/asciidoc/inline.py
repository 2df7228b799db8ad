"""A paragraph's text to HTML. What is finished is set aside, so that no later rule reads it."""

import re
from functools import partial
from html import escape, unescape

from ingestion.formats.asciidoc.source import HEADING, Source, attributes_in
from ingestion.formats.icons import icon_text
from ingestion.formats.looks import NOT_FOR_EVERYONE, keeps_out, styled_as
from ingestion.formats.typesetting import MAX_PARAGRAPH_CHARACTERS, TOO_LONG, element, footnote

_KEPT = re.compile("\0(\\d+)\1")
_BRACKETS = r"\[((?:\\\]|[^\]]){0,2000}+)\]"
_PASSED = re.compile(
    rf"(\\?)(?:\+\+\+(.{{1,2000}}?)\+\+\+|pass:[a-z,]*{_BRACKETS}|\+\+(.{{1,500}}?)\+\+"
    rf"|(?<![\w;:+\\])\+([^\s+]|[^\s+].{{0,500}}?\S)\+(?!\w)|(?:stem|latexmath|asciimath):{_BRACKETS})",
    re.S,
)
_MACRO = re.compile(
    r"(\\?)(?:(?<![a-z])(link|xref|mailto|image|icon|kbd|btn|menu|anchor|indexterm2?|javadoc):"
    rf"([^\s\[:][^\[\n]{{0,500}}+|){_BRACKETS}"
    rf"|((?:https?://|\{{[\w-]{{1,80}}\}})[^\s\[\]<>\0`]{{0,2000}}+){_BRACKETS}"
    r"|<<([\w#/.:\0][^<>]{0,500})>>"
    r"|(https?://[^\s\[\]<>`\0]{0,2000}[^\s\[\]<>`\0.,;:!?)*_\"']))"
)
_FOOTNOTE = re.compile(rf"footnote:([\w-]{{0,100}}){_BRACKETS}")
_UNSEEN = re.compile(r"\[\[[A-Za-z_][\w:.-]*(?:,[^\[\]]*)?\]\]|\(\(\([^()]+\)\)\)|\[#[\w-]+\](?=#)")
_ROLE = r"(?:\[([\w .#-]{1,80})\])?"
_QUOTES = [
    (tag, re.compile(pattern, re.S))
    for mark, tag in (("`", "code"), (r"\*", "strong"), ("_", "em"), ("#", "span"))
    for pattern in (
        rf"(\\*){_ROLE}{mark}{mark}(.{{1,1000}}?){mark}{mark}",
        rf"(?<![^\W_])(?<![;:}}&\\{mark}])(\\?){_ROLE}{mark}([^\s{mark}]|\S.{{0,1000}}?\S){mark}(?![^\W_])",
    )
] + [
    (tag, re.compile(rf"(\\?){_ROLE}{m}([^\s{m}]+){m}"))
    for m, tag in ((r"\^", "sup"), ("~", "sub"))
]
_CURLED = re.compile(r"""(?<![\w`])(["'])`(\S(?:[^\n]{0,500}?\S)??)`\1(?!\w)""")
_ANCHOR = re.compile(r"\[\[([\w:.-]+)(?:,[^\]]*)?\]\]$|\[\w*(?:#|id=\"?)([\w:-]+)")


def anchor_in(line: str) -> str:
    found = _ANCHOR.match(line)
    return found[1] or found[2] if found else ""


def titles_in(lines: list[str]) -> dict[str, str]:
    """Each explicit anchor's title, and the page's own under the empty one."""
    titles: dict[str, str] = {}
    anchor = ""
    for line in lines:
        if heading := HEADING.match(line):
            titles.setdefault("", heading[2])
            titles.setdefault(anchor or anchor_for(heading[2], {}), heading[2])
        elif anchor and re.match(r"\.[^\s.]", line):
            titles[anchor] = line[1:]
        anchor = anchor_in(line) or (anchor if line.startswith("[") else "")
    return titles


def anchor_for(title: str, attributes: dict[str, str]) -> str:
    separator = attributes.get("idseparator", "_")[:1]
    words = re.sub(r"[^\w .-]", "", title.lower()).replace(".", " ").replace("-", " ").split()
    return attributes.get("idprefix", "_")[:20] + separator.join(words)


class Inline:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._kept: list[str] = []
        self._notes: dict[str, str] = {}
        self.titles: dict[str, dict[str, str]] = {}
        """By file."""

    def html(self, text: str) -> str:
        if len(text) > MAX_PARAGRAPH_CHARACTERS:
            return self._source.leave_out(f"paragraph {text[:40]}…", TOO_LONG)
        text = self._source.fill(_PASSED.sub(self._passed, text))
        text = _FOOTNOTE.sub(self._footnote, _MACRO.sub(self._macro, _UNSEEN.sub("", text)))
        return self._quoted(text)

    def _keep(self, markup: str) -> str:
        self._kept.append(markup)
        return f"\0{len(self._kept) - 1}\1"

    def _restore(self, text: str) -> str:
        return _KEPT.sub(lambda found: self._kept[int(found[1])], text)

    def _quoted(self, text: str) -> str:
        text = _CURLED.sub(lambda m: ("“{}”" if m[1] == '"' else "‘{}’").format(m[2]), text)
        text = re.sub(r"(?<=\w)`'", "’", text).replace(" +\n", self._keep("<br>"))
        for tag, pattern in _QUOTES:
            text = pattern.sub(partial(self._styled, tag), text)
        return self._restore(_escaped(text))

    def _styled(self, tag: str, found: re.Match[str]) -> str:
        if found[1]:
            return self._keep(self._restore(_escaped(found[0].lstrip("\\"))))
        if keeps_out(roles := (found[2] or "").replace(".", " ")):
            return self._source.leave_out(f"text {roles}", NOT_FOR_EVERYONE)
        if tag == "code":
            return self._keep(element(tag, self._restore(_escaped(found[3]))))
        tag = styled_as(roles) or tag
        return self._keep(f"<{tag}>") + found[3] + self._keep(f"</{tag}>")

    def _passed(self, found: re.Match[str]) -> str:
        text = next(part for part in found.groups()[1:] if part is not None).replace("\\]", "]")
        if found[1]:
            return self._keep(escape(found[0][1:]))
        if re.match(r"pass:[a-z,]*[aqn]", found[0]):
            return text
        is_markup = found[2] or found[0].startswith("pass:[")
        return self._keep(text if is_markup else escape(text))

    def _footnote(self, found: re.Match[str]) -> str:
        if found[2]:
            self._notes[found[1]] = self._quoted(found[2].replace("\\]", "]"))
        return self._keep(footnote(self._source.copy(self._notes.get(found[1], ""))))

    def _macro(self, found: re.Match[str]) -> str:
        escaped, name, target, inner, address, words, reference, bare = found.groups()
        if escaped or bare:
            return self._keep(self._restore(escape(found[0].removeprefix("\\"))))
        if reference:
            name, (target, _, inner) = "xref", reference.partition(",")
        elif address:
            name, target, inner = "link", address, words
        if (
            address
            and address[0] == "{"
            and not re.match(r"[^}]*(?:url|uri|link|page|doc)|.*/", address)
        ):
            return found[0]
        inner, target = inner.replace("\\]", "]").strip(), unescape(self._restore(target))
        options = attributes_in(inner)
        if name in ("link", "xref", "mailto") and re.search(r"(?:^|,) *[\w-]+=|^\"", inner):
            inner = options.get("1", "")
        text = self._quoted(inner.removesuffix("^"))
        match name:
            case "link" | "mailto":
                href = "mailto:" * (name == "mailto") + target
                text = element("a", text or escape(target), href="" if "{" in href else href)
            case "xref":
                href, title = self._reference(target.strip())
                text = element("a", text or self._quoted(self._source.copy(title)), href=href)
            case "image" | "icon":
                alt = options.get("alt") or (options.get("1") if name == "image" else "")
                stem = target.rpartition("/")[2].partition(".")[0]
                text = self._restore(escape(alt or icon_text(stem) or options.get("title", "")))
            case "menu":
                steps = filter(None, [target, *map(str.strip, inner.split(">"))])
                text = element("strong", self._restore(_escaped(" → ".join(steps))))
            case "kbd" | "btn":
                text = element("code" if name == "kbd" else "strong", text)
            case "javadoc":
                text = text or element("code", escape(target.rpartition(".")[2]))
            case "anchor" | "indexterm":
                text = ""
        return self._keep(text)

    def _reference(self, target: str) -> tuple[str, str]:
        source = self._source
        name, mark, anchor = target.partition("#")
        if not mark and not name.endswith(".adoc"):
            name, anchor = "", name
        path = source.files.page
        if name and not (path := source.path(name.removesuffix(".adoc") + ".adoc", "page")):
            source.leave_out(f"link to {target}", "it leads to another component")
            return "", re.split("[:/]", name)[-1].removesuffix(".adoc").replace("-", " ")
        if path not in self.titles:
            self.titles[path] = titles_in((source.files.text(path) or "").split("\n"))
        titles = self.titles[path]
        title = source.fill(titles.get(anchor) or (name and titles.get("")) or target, quietly=True)
        return (source.link_to(path, anchor) if name else f"#{anchor}"), title


def _escaped(text: str) -> str:
    """Character references are the author's way to write a sign."""
    text = re.sub(r"&(?!#?\w{1,10};)", "&amp;", text)
    return text.replace("<", "&lt;").replace(">", "&gt;").replace("\n", " ")
