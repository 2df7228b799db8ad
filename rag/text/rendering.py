"""A post as its reader will see it. The renderers and the link check share this parse."""

import re
from collections.abc import Iterator

from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from rag.text.markdown import CONTROL, new_parser

LONGEST_URL = 800

_URL_CHARACTER = r"[^\s<>`\"|()\[\]\u200b\u2018-\u201f\u3000-\u303f\uff00-\uffef]"
BARE_URL = re.compile(
    # Punctuation or a Korean particle at its end belongs to the sentence.
    rf"(https?://(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*\))+(?<![.,;:!?'*_~가-힣])(?:(?<=[/=-])[가-힣]+)?)",
    re.IGNORECASE,
)
_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


def parse(markdown: str) -> SyntaxTreeNode:
    """Every address outside code is a `link` node: a bare one has the markup "linkify"."""
    return SyntaxTreeNode(_PARSER.parse(CONTROL.sub("", markdown)))


def text_of(node: SyntaxTreeNode) -> str:
    """What it shows, on one line."""
    leaves = (child for child in node.walk() if child.token and not child.children)
    return "".join(" " if "break" in leaf.type else leaf.content for leaf in leaves).strip()


def target_of(node: SyntaxTreeNode) -> str:
    """Empty unless it is a link or an image."""
    name = {"link": "href", "image": "src"}.get(node.type)
    return str(node.attrs[name]) if name else ""


def normal_url(url: str) -> str:
    """Percent-encoded, as the target of a parsed link is."""
    return _PARSER.normalizeLink(url)


def _underscore_in_url(state: StateInline, silent: bool) -> bool:
    """An address that holds `__init__` is not emphasis."""
    if silent or state.src[state.pos] != "_":
        return False
    if "://" not in state.pending[-LONGEST_URL:].rpartition(" ")[2]:
        return False
    state.pending += "_"
    state.pos += 1
    return True


def _break_tag(state: StateInline, silent: bool) -> bool:
    """The only way to break a line in a table's cell."""
    if tag := _BREAK_TAG.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = tag.end()
    return bool(tag)


def _link_bare_urls(state: StateCore) -> None:
    """Runs once escapes and entities are resolved, since a platform sees only what they become."""
    for inline in state.tokens:
        if inline.children:
            inline.children = list(_with_links(inline.children))


def _with_links(tokens: list[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        depth += token.nesting * (token.tag == "a")
        if depth or token.type != "text":
            yield token
            continue
        for position, piece in enumerate(BARE_URL.split(token.content)):
            text = Token("text", "", 0, content=piece)
            if position % 2:
                yield Token("link_open", "a", 1, {"href": normal_url(piece)}, markup="linkify")
                yield from (text, Token("link_close", "a", -1))
            elif piece:
                yield text


_PARSER = new_parser()
_PARSER.inline.ruler.before("emphasis", "underscore_in_url", _underscore_in_url)
_PARSER.inline.ruler.before("autolink", "break_tag", _break_tag)
_PARSER.core.ruler.push("link_bare_urls", _link_bare_urls)
