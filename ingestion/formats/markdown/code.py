"""Setting code aside, so that no pass can change it."""

import re
from collections.abc import Callable, Iterator

from rag.text.markdown import FENCE_LINE, LIST_ITEM, escape, fenced

# Noncharacters: Unicode reserves them for a program's own use.
BLOCK, SPAN, END = "\ufdd0", "\ufdd1", "\ufdd2"

_HIGHLIGHT = re.compile(r"\{%-? *(?:end)?highlight *(\w*)[^%\n]*%\}")
_SPAN_OR_ESCAPE = re.compile(
    r"\\[!-/:-@\[-`{-~]|`(?<!``)(`*)(?!`)(?:[^\n]|\n(?![\s*+#|-])){1,1000}?(?<!`)`\1(?!`)"
)
_HIDDEN_SPAN = re.compile(f"{SPAN}(\\d+){END}")
_HIDDEN_BLOCK = re.compile(f"^(.*?){BLOCK}(\\d+){END}", re.M)
_CONTAINER_START = re.compile(r"[<:{!?=|/]|\[\^")
_TITLE = re.compile(r"""\b(?:title|filename|tab|label)=["']([^"']+)["']| \[([^\[\]]+)\]""")
_FENCE_OPTION = re.compile(
    r"""(?<![\w-])[\w-]++=(?:"[^"]*+"|\{[^{}]*+\}|\S*+)|\{[^{}]*+\}"""
    r"|\b(?:lines|wrap|expandable|twoslash|diff|nocopy)\b"
)
_LINE_NOTE = re.compile(
    r"(?:(?://|#|--|;|%|\{?/\*|<!--) ?)?\[!code ([^\[\]\n]{1,80}?)(?::(\d{1,4}))?\]"
    r"(?: ?(?:\*/\}?|-->))?"
)


def without_markers(text: str) -> str:
    return re.sub(f"[{BLOCK}-{END}]", "", text)


class HiddenCode:
    """Text that markers stand in for while the passes run."""

    def __init__(self) -> None:
        self._kept: list[str] = []

    def hide(self, text: str, kind: str = SPAN) -> str:
        self._kept.append(text)
        return f"{kind}{len(self._kept) - 1}{END}"

    def hide_code(self, text: str, fill: Callable[[str], str], has_bare_titles: bool) -> str:
        """A block becomes a marker on one line; a span or an escape, a marker in its line.

        `fill` does to code what the site's build does.
        """
        lines = self._hide_blocks(_HIGHLIGHT.sub(r"```\1", text).split("\n"), fill, has_bare_titles)
        return _SPAN_OR_ESCAPE.sub(lambda found: self._hide_span(found, fill), "\n".join(lines))

    def restore(self, text: str) -> str:
        text = _HIDDEN_SPAN.sub(self._restore_span, text)
        if BLOCK in text:
            # A footnote or a cell may have brought several blocks onto one line.
            text = re.sub(f"{END}(?=[^{END}\n]*{BLOCK})", f"{END}\n", text)
            text = _HIDDEN_SPAN.sub(
                self._restore_span, _HIDDEN_BLOCK.sub(self._restore_block, text)
            )
        return text

    def _hide_span(self, found: re.Match[str], fill: Callable[[str], str]) -> str:
        """Drops the escapes that exporters add and no renderer needs."""
        return found[0][1] if _is_needless_escape(found) else self.hide(fill(found[0]))

    def _restore_span(self, found: re.Match[str]) -> str:
        return _HIDDEN_SPAN.sub(self._restore_span, self._kept[int(found[1])])

    def _restore_block(self, found: re.Match[str]) -> str:
        margin = re.sub(r"[^\s>]", " ", found[1][:80])
        first, *rest = self._kept[int(found[2])].split("\n")
        return "\n".join([found[1] + first, *(margin + line if line else "" for line in rest)])

    def _hide_blocks(
        self, lines: list[str], fill: Callable[[str], str], has_bare_titles: bool
    ) -> Iterator[str]:
        at, after_prose, in_pre, previous = 0, False, False, ""
        while at < len(lines):
            line = lines[at]
            fence = FENCE_LINE.match(line) if "```" in line or "~~~" in line else None
            if fence and fence[3].strip() == "mdx-code-block":
                # Docusaurus runs this block; it does not show it.
                end = fence_end(lines, at, fence[2])
                line, lines[end : end + 1] = "", [""]
            elif fence:
                end = fence_end(lines, at, fence[2])
                block = _block(fence, lines[at + 1 : end], fill, has_bare_titles)
                line, at = fence[1] + self.hide(block, BLOCK), end
            elif line.startswith("<pre") or in_pre:
                in_pre = "</pre>" not in line
            elif after_prose and not previous and line.startswith(("    ", "\t")) and line.strip():
                end = _indent_end(lines, at)
                code = "\n".join(re.sub(r"^( {4}|\t)", "", each) for each in lines[at:end])
                line, at = self.hide(fenced(code), BLOCK) + "\n", end - 1
            if previous := line.strip():
                after_prose = not (
                    line[0].isspace() or LIST_ITEM.match(line) or _CONTAINER_START.match(line)
                )
            yield line
            at += 1


def _block(
    fence: re.Match[str], lines: list[str], fill: Callable[[str], str], has_bare_titles: bool
) -> str:
    """With its title, which may be all that says which system the code is for."""
    margin = re.compile(f"[ \\t{'>' if '>' in fence[1] else ''}]{{0,{len(fence[1])}}}")
    code = "".join(margin.sub("", line, count=1) + "\n" for line in lines)
    language, options = re.split(r"(?![\w+#-])", fence[3].lstrip(" {.")[:500], maxsplit=1)
    if named := _TITLE.search(options):
        title = named[1] or named[2]
    else:
        title = " ".join(_FENCE_OPTION.sub("", options).split()) if has_bare_titles else ""
    if "[!code " in code:
        code, language = _without_line_notes(code, language)
    block = fenced(fill(code), language)
    return f"**{escape(title)}**\n{block}" if title and block else block


def _without_line_notes(code: str, language: str) -> tuple[str, str]:
    """`// [!code --]` colours a line as removed, so such a block is written as a diff."""
    lines, sign, reach = [], "", 0
    for line in code.splitlines():
        notes = _LINE_NOTE.findall(line)
        for kind, count in notes:
            if kind in ("--", "++"):
                sign, reach = kind[0], int(count or 1)
        text = _LINE_NOTE.sub("", line).rstrip()
        if text or not notes:  # A note on a line of its own is about the next.
            lines.append((sign if reach > 0 else " ", text))
            reach -= 1
    code = "".join(f"{mark} " * bool(sign) + f"{text}\n" for mark, text in lines)
    return code, "diff" if sign else language


def fence_end(lines: list[str], start: int, marks: str) -> int:
    """The index of the line that closes the fence opened at `start`; past the end if none does."""
    for at in range(start + 1, len(lines)):
        if marks in lines[at] and not lines[at].lstrip(" \t>").rstrip().strip(marks[0]):
            return at
    return len(lines)


def _indent_end(lines: list[str], at: int) -> int:
    while at < len(lines) and (lines[at].startswith(("    ", "\t")) or not lines[at].strip()):
        at += 1
    return at


def _is_needless_escape(found: re.Match[str]) -> bool:
    if found[0][0] != "\\":
        return False
    mark, before = found[0][1], found.string[max(found.start() - 12, 0) : found.start()]
    if mark in ".)":
        return not before.rpartition("\n")[2].strip().isdigit()
    if mark in "-+#":
        return bool(before.rpartition("\n")[2].strip())
    if mark == "_":
        return before[-1:].isalnum() and found.string[found.end() : found.end() + 1].isalnum()
    return mark in "(,;?/'\"$%=@^"
