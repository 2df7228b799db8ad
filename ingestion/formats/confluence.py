"""Confluence's storage format to ordinary HTML."""

import re
from html import escape

import regex

from ingestion.formats.icons import icon_text
from ingestion.formats.markdown.components import CALLOUTS
from ingestion.formats.markdown.templates import remove_between

_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]|\](?!\]>)|<(?!!\[CDATA\[))*+)\]\]>")
_TITLE = re.compile(r'<ac:parameter ac:name="title">([^<]*)</ac:parameter>')
_MACRO = re.compile(r'<ac:structured-macro\b[^<>]*?ac:name="(\w+)"[^<>]*>')
_LINK = re.compile(r"<ac:link(?: [^<>]*)?>((?:[^<]|<(?!/?ac:link[ >]))*+)</ac:link>")
_EMOTICON = re.compile(r'<ac:emoticon\b[^<>]*?ac:name="([\w-]+)"[^<>]*/>')
_FOR_SOME = regex.compile(
    r'<ac:structured-macro\b[^<>]*?ac:name="(?:(?:show|hide)-(?:if|to|from)'
    r'|excerpt(?="[^<>]*>\s*<ac:parameter ac:name="hidden">true))"[^<>]*(?<!/)>'
    r"(?P<body>(?:[^<]++|<ac:structured-macro\b[^<>]*(?<!/)>(?&body)</ac:structured-macro>"
    r"|<(?!/?ac:structured-macro\b[^<>]*(?<!/)>))*+)"
)
"""A hidden excerpt, or a block for certain visitors, up to its own end."""
_EMPTY_ELEMENT = re.compile(r"<(?:ac|ri):[^<>]*/>")
_UNSEEN = (
    "parameter",
    "placeholder",
    "task-id",
    "task-uuid",
    "task-status",
    "adf-attribute",
    "adf-fallback",
)
_RENAMED = {"plain-text-body": "pre", "rich-text-body": "div", "task-list": "ul", "task": "li"}


def storage_to_html(storage: str) -> str:
    """An HTML parser would lose the code in CDATA, and show the macros' parameters."""
    html = _CDATA.sub(lambda found: escape(found[1]), storage)
    html = _EMOTICON.sub(lambda found: icon_text(found[1]), html)
    html = _FOR_SOME.sub("", html)
    html = _LINK.sub(_link_label, html)
    html = _TITLE.sub(r"<strong>\1</strong> ", html)
    html = _MACRO.sub(
        lambda m: f"<p><b>{m[1].capitalize()}:</b></p>" if m[1] in CALLOUTS else "", html
    )
    html = _EMPTY_ELEMENT.sub("", html)
    for name in _UNSEEN:
        html = remove_between(html, re.compile(f"<ac:{name}[ >]"), re.compile(f"</ac:{name}>"))
    html = re.sub(r'<time datetime="([^"<>]*)" ?/>', r"\1", html)
    return re.sub(r"<(/?)(?:ac|ri):([\w-]+)[^<>]*>", _plain_tag, html)


def _link_label(found: re.Match[str]) -> str:
    title = re.search(r'ri:(?:content-title|filename)="([^"]*)"', found[1])
    return found[1] if "link-body" in found[1] or not title else title[1]


def _plain_tag(found: re.Match[str]) -> str:
    return f"<{found[1]}{_RENAMED[found[2]]}>" if found[2] in _RENAMED else ""
