"""Whether the links in a model's words, as they will render, are those of its sources."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rag.text.markdown import LINK_TARGET
from rag.text.rendering import BARE_URL, normal_url, parse, target_of, text_of

# Any ending may be a top-level domain, so the common ones that are not are listed instead.
_FILE_TYPES = (
    "js|jsx|ts|tsx|json|html?|css|php|txt|csv|tsv|pdf|png|jpe?g|gif|svg|xml|ya?ml|toml|xlsx?|docx?"
    "|exe|env|log"
)
_NAME = re.compile(
    r"(?<![a-z\d_@+-])(?<![a-z\d]\.)(?:[a-z\d._+-]{1,64}@)?(?:[a-z\d_-]{1,63}\.){1,8}"
    rf"(?!(?:{_FILE_TYPES})(?![a-z\d-]))[a-z][a-z\d-]{{1,23}}(?![a-z\d-])"
    r"(?::\d+)?(?:[/?#][!#-'*-;=?-Z^_a-z~]*(?<![.,;:!?'*_~]))?",
    re.IGNORECASE,
)
"""A domain, or a mail address, which a chat client may link although it has no scheme."""
_TO_RETYPE = re.compile(
    r"(?:(?<![a-z\d_-])[a-z\d_-]{1,63}|[^\W\x00-\x7f])\."
    r"(?:(?:com|net|org|io|co|kr|app|gg|xyz|test)(?![a-z\d_(-])|한국|рф|中国)"
    r"|(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?=/|:\d)"
)
"""The end of an address that no client links but a reader follows: in code, in another script,
or cut by emphasis."""
_DOTS = str.maketrans("。．｡", "...")
_PARTS = re.compile(r"(?:https?://|mailto:)?(?:www\.)?([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)


def foreign_links(markdown: str, sources: Iterable[str]) -> list[str]:
    """The addresses that it shows or leads to and the sources' Markdown does not.

    A link whose label shows one address while it leads to another counts as foreign too.
    """
    links, shown_ends = list(_links(markdown)), _address_ends(markdown)
    if not links and not shown_ends:
        return []
    sources = list(sources)
    theirs = {link for source in sources for link in _source_links(source)}
    known = {form for _, address in theirs for form in _forms(address)}
    named = known | {_PARTS.sub(r"\1", address, count=1).rpartition("@")[2] for address in known}
    foreign = []
    for label, address in links:
        if _key(address) not in (named if _NAME.fullmatch(address) else known):
            foreign.append(address)
        elif (label, address) not in theirs:
            foreign += [shown for shown in addresses(label) if not _leads_to(shown, address)]
    their_text = " ".join([*known, *sources]).lower().replace("\\", "").translate(_DOTS)
    return list(dict.fromkeys(foreign or [end for end in shown_ends if end not in their_text]))


def _address_ends(markdown: str) -> list[str]:
    leaves = (node for node in parse(markdown).walk() if node.type in ("inline", "fence"))
    shown = " ".join(text_of(node) or node.content for node in leaves)
    return _TO_RETYPE.findall(shown.lower().translate(_DOTS))


def without_addresses(markdown: str) -> str:
    """So that the digits in an address are not taken for an amount."""
    return _NAME.sub(" ; ", BARE_URL.sub(" ; ", LINK_TARGET.sub(" ; ", markdown)))


@lru_cache(maxsize=64)
def _source_links(source: str) -> frozenset[tuple[str, str]]:
    """Remembered, since the claim check asks once for each sentence."""
    return frozenset(_links(source, names_in_code=True))


def _links(markdown: str, *, names_in_code: bool = False) -> Iterator[tuple[str, str]]:
    """Each label and address. A dotted name in code is an identifier, and no client links it."""
    waiting = [parse(markdown)]
    while waiting:
        node = waiting.pop()
        if re.search("[:/.]", target := target_of(node)):
            yield (text_of(node) if node.markup not in ("linkify", "autolink") else ""), target
            waiting += filter(target_of, node.walk(include_self=False))
        elif node.type in ("link", "image"):
            yield from (("", address) for address in addresses(text_of(node)))
        elif node.children:
            waiting += reversed(node.children)
        elif node.token:
            names = names_in_code or node.type == "text"
            yield from (("", address) for address in addresses(node.content, names=names))


def addresses(text: str, *, names: bool = True) -> list[str]:
    found = BARE_URL.findall(text)
    return found + _NAME.findall(BARE_URL.sub(" ", text)) if names else found


def _key(address: str) -> str:
    """The same with and without `https://www.`. Only the host's case is free."""
    parts = _PARTS.fullmatch(normal_url(address))
    return parts[1].lower() + parts[2].rstrip("/") if parts else address


def page_key(address: str) -> str:
    """The same for all sections of one page."""
    return _key(address.partition("#")[0])


def _forms(address: str) -> set[str]:
    return {_key(address), page_key(address)}


def _leads_to(shown: str, target: str) -> bool:
    return bool(re.match(re.escape(_key(shown)) + "(?:[/?#]|$)", _key(target)))
