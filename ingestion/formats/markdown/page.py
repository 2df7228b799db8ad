"""What the passes over one page share."""

import re
from collections.abc import Callable

from ingestion.formats.content import MAX_LISTED, MAX_TEXT_CHARACTERS, Unreadable
from ingestion.formats.files import Files
from ingestion.formats.markdown.code import HiddenCode, without_markers
from ingestion.formats.site.front_matter import Fields, below
from rag.text.markdown import shorten

GAP = "[…]"
"""Stands where a value is missing, so that the sentence does not read as whole."""

_OWN_FIELDS = ("", "page.", "page.meta.", "page.vars.", "frontmatter.", "$frontmatter.")


class Page:
    def __init__(self, files: Files, fields: Fields) -> None:
        self.files, self.make = files, files.site.make
        self.hidden = HiddenCode()
        self.left_out: dict[tuple[str, str], None] = {}
        own = below(fields, "vars.") | below(fields, "params.") | fields
        self.variables = dict(files.site.variables)
        self.variables |= {"site.baseurl": "", "site.url": ""}  # The base URL says where it is.
        self.variables |= {start + name: own[name] for start in _OWN_FIELDS for name in own}
        self._added = 0

    def leave_out(self, part: str, reason: str, instead: str = "") -> str:
        if len(self.left_out) < MAX_LISTED:
            self.left_out[shorten(without_markers(part), 80), reason] = None
        else:
            self.left_out["further parts", f"only the first {MAX_LISTED} are listed"] = None
        return instead

    def added(self, text: str) -> str:
        """Counts what is written once but may be repeated without end, such as a variable."""
        self._added += len(text)
        if self._added > MAX_TEXT_CHARACTERS:
            raise Unreadable(f"too large (over {MAX_TEXT_CHARACTERS:,} characters once filled in)")
        return text


def replace_between(
    text: str,
    opening: re.Pattern[str],
    closing: re.Pattern[str],
    replace: Callable[[re.Match[str], str], str],
) -> str:
    """Unlike one lazy pattern, this stays linear when openings are never closed."""
    kept, at = [], 0
    while (start := opening.search(text, at)) and (end := closing.search(text, start.end())):
        kept += [text[at : start.start()], replace(start, text[start.end() : end.start()])]
        at = end.end()
    return "".join(kept) + text[at:]


def line_around(found: re.Match[str]) -> tuple[str, str]:
    """What stands before and after it on its line, as far as is worth a look."""
    before = found.string[max(found.start() - 2000, 0) : found.start()].rpartition("\n")[2]
    return before, found.string[found.end() : found.end() + 200].partition("\n")[0]
