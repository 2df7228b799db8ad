"""A page with its includes in place and its variables filled in, as the site's build has it."""

import posixpath
import re
import textwrap
from collections import ChainMap
from collections.abc import Mapping

from ingestion.formats.content import Unreadable
from ingestion.formats.files import folders_above
from ingestion.formats.markdown import code, myst, templates
from ingestion.formats.markdown.audience import remove_restricted
from ingestion.formats.markdown.components import ATTRIBUTES, Props, props_of
from ingestion.formats.markdown.liquid import run_liquid
from ingestion.formats.markdown.page import Page, line_around, replace_between
from ingestion.formats.site import front_matter
from rag.text.markdown import fenced

_PROSE = ("", ".md", ".mdx", ".markdown", ".html", ".txt", ".liquid", ".inc")
_SCISSORS = r"-{1,9}8<-{1,9}"
_SNIPPET = rf"""(?<![;-]){_SCISSORS} +["'](?P<target>[^"'\n]{{1,500}})["']"""
_TEMPLATE_INCLUDE = (
    r"(?:\{%-?|\{\{[<%])\s*+(?:include(?:[_-]\w+)?|render|readfile|read_file|partial|snippet)\s++"
    r"""(?:(?:file|path|page)=)?["']?(?P<target>(?:[^\s"'{}%>]|%\d)++)["']?"""
    r"(?P<props>[^{}]{0,2000}?)/?(?:-?%\}\}?|>\}\})"
)
_INCLUDES = tuple(
    re.compile(pattern, re.M)
    for pattern in (
        _SNIPPET,
        _TEMPLATE_INCLUDE,
        r"\{! *+(?P<target>[^\s{}!]++) *+!\}",
        r"\{\{#include (?P<target>[^\s{}]++) *\}\}",
        r"<!-- *+@include: *+(?P<target>[^\s<>]{1,500}?) *-->",
        r"^<<< +(?P<target>[^\s{]++)(?P<code>.*)",
        rf"""<Snippet file=["'](?P<target>[^"'\n]++)["'](?P<props>{ATTRIBUTES})\s*+/>""",
    )
)
_SNIPPET_LIST = re.compile(rf"^([ \t]*+){_SCISSORS}[ \t]*$", re.M)
_SECTION_MARK = re.compile(rf"^.*?(?:{_SCISSORS} +\[(?:start|end):|#(?:end)?region\b).*\n?", re.M)
_COMMENT_AS_BOUND = re.compile(r"""(?:(?<=\bstart=["'])|(?<=\bend=["']))<!--[^"'\n]{1,200}""")
_TARGET = re.compile(r"(.*?)(?:[:{](\d*+)(?:[:,](\d*+))?\}?|[:#]([\w-]++))?")
_IMPORT = re.compile(r"""^import +([\w\s,{}]{1,1000}?) from +["']([^"'\n]+\.mdx?)["']""", re.M)
_COMPONENT = re.compile(rf"<(?P<name>[A-Z]\w*+)(?P<props>{ATTRIBUTES})\s*+(?:/>|>\s*+</(?P=name)>)")
_ROOT_ALIAS = re.compile(r"^(?:@site|@|~)/")
_FILE_LINK = re.compile(r"(?<=\]\()(?![/#]|\w+:)[^\s()#]{1,300}\.mdx?(?=[#)])")


def assemble(
    text: str, page: Page, given: Mapping[str, str] | None = None, is_html: bool = False
) -> str:
    """`given` are the values that an include was called with."""
    variables = page.variables if given is None else ChainMap(dict(given), page.variables)
    text = code.without_markers(text)
    if page.make.fills_code:
        text = templates.protect_raw(text, page)
    text = replace_between(text, _SNIPPET_LIST, _SNIPPET_LIST, _one_snippet_a_line)
    if not is_html:
        is_myst = page.make.is_myst or myst.is_used_in(text)
        text = page.hidden.hide_code(
            templates.fence_code(myst.rewrite_directives(text, page) if is_myst else text),
            lambda shown: _fill_code(shown, variables, page),
            page.make.has_bare_code_titles or "<CodeGroup" in text,
        )
        text = myst.rewrite_lines(text, page) if is_myst else text
    text = _COMMENT_AS_BOUND.sub(lambda bound: page.hidden.hide(bound[0]), text)
    text = templates.remove_comments(templates.protect_raw(text, page))
    imported = _imports(text, page)
    variables.update(templates.constants(text))
    text = templates.remove_script(text, variables, page)
    # Before conditions: what only a hidden block includes must still be known for a partial.
    for pattern in _INCLUDES:
        text = pattern.sub(lambda found: _include(found, found["target"], page), text)
    if imported:
        text = _COMPONENT.sub(
            lambda m: _include(m, imported[m["name"]], page) if m["name"] in imported else m[0],
            text,
        )
    text = run_liquid(text, variables, page)
    return text if is_html and given is None else remove_restricted(text, page)


def _one_snippet_a_line(opening: re.Match[str], names: str) -> str:
    listed = (name.strip() for name in names.split("\n"))
    margin = opening[1][:40]
    return "\n\n".join(f'{margin}--8<-- "{name}"' for name in listed if name and name[0] != ";")


def _imports(text: str, page: Page) -> dict[str, str]:
    """The file for each name. Its constants become the page's variables."""
    imported: dict[str, str] = {}
    for names, target in _IMPORT.findall(text):
        imported |= dict.fromkeys(re.findall(r"\w+", names), target)
        if "{" in names:
            try:
                with page.files.include(_ROOT_ALIAS.sub("/", target)) as source:
                    page.variables.update(templates.constants(source))
            except Unreadable as error:
                page.leave_out(f"import {target}", str(error))
    return imported


def _fill_code(shown: str, variables: Mapping[str, str], page: Page) -> str:
    for pattern in _INCLUDES[: 1 + page.make.fills_code] if "\n" in shown else ():
        shown = pattern.sub(lambda m: _include(m, m["target"], page, in_code=True), shown)
    return templates.fill_code(shown, variables, page)


def _include(found: re.Match[str], target: str, page: Page, in_code: bool = False) -> str:
    parts = _TARGET.fullmatch(_ROOT_ALIAS.sub("/", target))
    assert parts
    path, arguments = parts[1], found.groupdict().get("props") or ""
    props, suffix = props_of(page.hidden.restore(arguments)), posixpath.splitext(path)[1].lower()
    if "://" in target:
        return page.leave_out(f"include {target}", "it lies outside the source")
    is_code = suffix not in _PROSE or "code" in found.groupdict() or props.get("code") == "true"
    folders = _folders(path, page)
    if not suffix and any(
        page.files.text(posixpath.join(f, f"{path}.md".lstrip("/"))) for f in folders
    ):
        path += ".md"  # Hugo names a page without it.
    try:
        with page.files.include(path, *folders) as text:
            if not (in_code or is_code):
                text = front_matter.split(text)[1]
            text = _part(text, parts[2], parts[3], parts[4], props)
            if is_code and not in_code:
                text = page.hidden.hide(fenced(code.without_markers(text), suffix[1:]), code.BLOCK)
            elif not in_code:
                text = assemble(text, page, _given(props, arguments), suffix == ".html")
                text = _FILE_LINK.sub(lambda link: _from_root(link[0], page), text)
    except Unreadable as error:
        if in_code and not page.make.name:
            return found[0]  # With no site known, this may be an example.
        return page.leave_out(f"include {target}", str(error))
    before = line_around(found)[0]
    margin = re.sub(r"[^\s>]", " ", before) if not re.search(r"[^\W\d]", before) else ""
    text = code.without_markers(text) if in_code else text
    page.added(margin * text.count("\n") if len(margin) < 80 else (margin := ""))
    return text.strip("\n").replace("\n", " " if before.lstrip()[:1] == "|" else f"\n{margin}")


def _folders(path: str, page: Page) -> tuple[str, ...]:
    """Beside the file, where its site keeps includes, then in each folder above."""
    files, site = page.files, page.files.site
    beside, root = posixpath.dirname(files.current), site.inside(site.root)
    if path.startswith(("./", "../")):
        return beside, root
    kept = [*page.make.include_folders, *site.config.get(page.make.include_key, "").split()]
    # A configuration above the source counts from there.
    own = [posixpath.relpath(f"/{site.root}{folder}", f"/{site.source}") for folder in kept]
    top = [site.inside(site.pages), posixpath.relpath(f"/{site.root}", f"/{site.source}")]
    usual = [posixpath.join(root, name) for name in ("_includes", "snippets", "_snippets")]
    return *own, *[beside] * (path[:1] != "/"), *top, *folders_above(files.page), *usual


def _part(text: str, first: str | None, last: str | None, name: str | None, props: Props) -> str:
    """The lines, or the marked section, that an include asks for."""
    bounds = [re.escape(props[key]) if key in props else "" for key in ("start", "end")]
    if name:
        bounds = [
            rf"\[start: *{name} *\].*|#region {name}\b.*",
            rf"^.*(?:\[end: *{name} *\]|#endregion)",
        ]
    for side, bound in zip((1, 0), bounds, strict=True):
        if bound:
            if len(sides := re.split(bound, text, maxsplit=1, flags=re.M)) < 2:
                raise Unreadable("the part that it names was not found")
            text = sides[side]
    if first or last:
        text = "\n".join(
            text.split("\n")[max(int(first or 1), 1) - 1 : int(last) if last else None]
        )
    return textwrap.dedent(_SECTION_MARK.sub("", text))


def _given(props: Props, arguments: str) -> dict[str, str]:
    """An unquoted name stands for a variable of the page that includes."""
    named = set(re.findall(r"(?<![\w-])([\w-]++)=(?!true|false)[a-z_]", arguments))
    values = {key: f"{{{{ {value} }}}}" if key in named else value for key, value in props.items()}
    return {start + key: values[key] for start in ("", "include.", "props.") for key in values}


def _from_root(link: str, page: Page) -> str:
    """A link to a file beside the partial must still lead there from the page."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(page.files.current), link))
    if page.files.text(path) is None:
        return link
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(page.files.page)}")
