"""Markdown and MDX, as site generators extend them, to plain Markdown.

The passes are regular expressions over text whose code is set aside. A full parser is some
twenty times slower, and none reads all of these dialects.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from ingestion.formats.content import Content, Resolver
from ingestion.formats.files import Files
from ingestion.formats.markdown.blocks import flatten_blocks, number_steps
from ingestion.formats.markdown.includes import assemble
from ingestion.formats.markdown.inline import rewrite_inline
from ingestion.formats.markdown.links import rewrite_links
from ingestion.formats.markdown.page import Page
from ingestion.formats.markdown.tags import replace_tags
from ingestion.formats.markdown.templates import remove_templating
from ingestion.formats.site import front_matter
from ingestion.formats.sphinx.project import Project
from rag.text.markdown import one_line, unmarked

_SETEXT = re.compile(r"(?:\A\n*|(?<=\n\n))([^\s#>|*+\-].{0,200})\n(=+|-{2,})[ \t]*$", re.M)
_UNDERLINE = re.compile(r"\n[=-]+[ \t]*$", re.M)
_RULE = re.compile(r"^ {0,3}([-*_])(?: ?\1){2,} *$", re.M)
_UNDER_TITLE = re.compile(r"\A(?:\s*# .*)?")
_LOOSE_LABEL = re.compile(r"^([ >]*+)\*\*([^*\n]++)\*\*$", re.M)
_ANCHOR = r"\{#[\w.:-]++\}"
_ANCHOR_REWRITES = (
    (re.compile(rf"^(#++ .*+)\n({_ANCHOR})$", re.M), r"\1 \2"),
    (re.compile(rf"^({_ANCHOR})\n(#++ .*+)", re.M), r"\2 \1"),
    (re.compile(rf"^(?![ >]*+#)(.*?) ?{_ANCHOR}(?=(?:\*\*)?$)", re.M), r"\1"),
    (re.compile(rf"^([ >]*+(?:[-*+]|\d++\.) ){_ANCHOR} ?", re.M), r"\1"),
)
"""A heading takes the anchor above or below it; other blocks cannot be cited by theirs."""
_FIRST_HEADING = re.compile(r"\A\s*# +(.+)")


def read_markdown(text: str, resolve: Resolver, files: Files | None = None) -> Content:
    if files and files.site.make.is_myst and Project(files).excludes(files.page):
        return Content("", "", hidden="excluded in conf.py")
    return read_page(text, files or Files(), lambda body, page: _plain(body, resolve, page))


def read_page(text: str, files: Files, read: Callable[[str, Page], Content]) -> Content:
    """Obeys the front matter of a generator's page; `read` takes what stands below it."""
    own, body = front_matter.split(text)
    fields = files.site.fields_of(files.page, own)
    page = Page(files, fields)
    if page.make.shows_description and (description := fields.get("description")):
        body = _UNDER_TITLE.sub(lambda title: f"{title[0]}\n\n{description}\n\n", body, count=1)
    hidden = (
        "marked headless" if front_matter.is_headless(fields) else files.site.why_hidden(fields)
    )
    content = read(body, page)
    return replace(
        content,
        title=front_matter.title(own) or content.title,
        slug=front_matter.slug(own, page.make.address_fields),
        draft=bool(hidden) or content.draft,
        hidden=hidden or content.hidden,
        expires=front_matter.expires(fields),
        left_out=(*page.left_out, *content.left_out),
    )


def _plain(body: str, resolve: Resolver, page: Page) -> Content:
    for name in page.files.site.config.get(page.make.appended_key, "").split():
        if page.files.text(page.files.site.inside(page.files.site.root) + name):
            body += f'\n\n--8<-- "{name}"'
    body = flatten_blocks(remove_templating(assemble(body, page), page))
    body = rewrite_links(rewrite_inline(replace_tags(body, page), page), resolve, page)
    body = page.hidden.restore(number_steps(_tidy(body)))
    return Content(leading_title(body), body)


def fill_html(markup: str, page: Page) -> str:
    """A generator's HTML page, with its templates run."""
    return page.hidden.restore(remove_templating(assemble(markup, page, is_html=True), page))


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
    text = _LOOSE_LABEL.sub(lambda m: f"{m[1]}**{m[2].strip()}**", text)  # Where an icon stood.
    if _UNDERLINE.search(text):
        text = _SETEXT.sub(lambda m: f"{'#' if m[2][0] == '=' else '##'} {m[1]}", text)
    for pattern, replacement in _ANCHOR_REWRITES if "{#" in text else ():
        text = pattern.sub(replacement, text)
    return re.sub(r"\n\n\n+", "\n\n", _RULE.sub("", text)).strip("\n")
