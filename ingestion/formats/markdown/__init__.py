"""Markdown and MDX, as site generators extend them, to plain Markdown.

The passes are regular expressions over text whose code is set aside. A full parser is some
twenty times slower, and none reads all of these dialects.
"""

import re

from ingestion.formats.content import Content, Resolver
from ingestion.formats.markdown import front_matter
from ingestion.formats.markdown.blocks import flatten_blocks, number_steps
from ingestion.formats.markdown.code import HiddenCode
from ingestion.formats.markdown.links import rewrite_links
from ingestion.formats.markdown.tags import remove_tags
from ingestion.formats.markdown.templates import remove_templating
from rag.text.markdown import one_line, unmarked

_SETEXT = re.compile(r"(?:\A\n*|(?<=\n\n))([^\s#>|*+\-].{0,200})\n(=+|-{2,})[ \t]*$", re.M)
_UNDERLINE = re.compile(r"\n[=-]+[ \t]*$", re.M)
_RULE = re.compile(r"^ {0,3}([-*_])(?: ?\1){2,} *$", re.M)
_FIRST_HEADING = re.compile(r"\A\s*# +(.+)")


def read_markdown(text: str, resolve: Resolver) -> Content:
    fields, body = front_matter.split(text)
    hidden = HiddenCode()
    body = remove_templating(hidden.hide_code(body), fields, hidden)
    body = flatten_blocks(body)
    body = remove_tags(body, resolve)
    body = rewrite_links(body, resolve)
    body = hidden.restore(number_steps(_tidy(body)))
    return Content(
        title=front_matter.title(fields) or leading_title(body),
        text=body,
        slug=front_matter.slug(fields),
        draft=front_matter.is_draft(fields),
    )


def leading_title(text: str) -> str:
    heading = _FIRST_HEADING.match(text)
    return split_heading(heading[1])[0] if heading else ""


def split_heading(heading: str) -> tuple[str, str | None]:
    """A heading's words without markup, and its `{#anchor}` if it has one."""
    anchor = re.search(r"\{#([^\s{}]*)\}\s*$", heading)
    words = heading[: anchor.start()] if anchor else heading
    return unmarked(re.sub(" #+$", "", one_line(words))).strip(), anchor[1] if anchor else None


def _tidy(text: str) -> str:
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if _UNDERLINE.search(text):
        text = _SETEXT.sub(lambda m: f"{'#' if m[2][0] == '=' else '##'} {m[1]}", text)
    return re.sub(r"\n\n\n+", "\n\n", _RULE.sub("", text)).strip("\n")
