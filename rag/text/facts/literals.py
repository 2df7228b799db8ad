"""What must be copied exactly: addresses, commands and identifiers."""

import re
from typing import NamedTuple

from rag.text.links import addresses, without_addresses
from rag.text.markdown import INLINE_CODE, one_line

_BARE_CODE = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\bsudo [\w./-]+"
    r"|\b(?:rm|curl|wget|chmod|chown|kill) -{1,2}\w+(?: [/~][\w/*-]*)?"
    r"|\b(?:npm|pnpm|yarn|pip3?|apt|apt-get|brew|gem|cargo) (?:install|add|remove|uninstall)"
    r" (?!(?:to|and|or|in|command|the|on|first|again)\b)[\w@/-]+"
    r"|(?<![\w.-])(?:[\w-]+(?:\.[a-z][\w-]+)+|[a-z]+(?:_[a-z0-9]+)+)",
    re.ASCII,
)
# A version, a network address, a phone number, or a code such as E-1042 or SAVE20.
_IDENTIFIER = re.compile(
    r"(?<![A-Za-z\d.])(?:v?\d+(?:\.\d+){2,}|(?:\d{1,4}-){1,3}\d{3,4}-\d{4}|[A-Z]{1,10}[-_]\d{2,}+"
    r"[A-Z\d]*|[A-Za-z][A-Za-z_]{0,60}\d\.?\d[A-Za-z\d]*)(?![A-Za-z\d])"
)
_ARROW = re.compile(r" ?(?:-?>|[→›»]) ?")
_LABEL = r"[A-Z가-힣][\w&' -]{0,40}?"
_BOLD_STEP = rf"(?:\*\*)?{_ARROW.pattern}(?:\*\*)?"
_MENU_PATH = re.compile(rf"{_LABEL}(?:{_ARROW.pattern}{_LABEL}){{1,8}}")
_CHORD = re.compile(
    r"\b(?i:ctrl|control|cmd|command|alt|option|shift|win|fn)(?: ?\+ ?[A-Za-z\d]{1,12}){1,4}"
)
_IN_BOLD = re.compile(rf"\*\*({_LABEL}(?:{_BOLD_STEP}{_LABEL}){{1,8}})\*\*")
_STRING_PREFIX = re.compile(r"\b([bfru]{1,2})[\"']+(?=\w)")
"""The f of f"text", which must not run into the text once the quotes are gone."""


class Literals(NamedTuple):
    addresses: list[str]
    code: list[str]
    """Commands, options, and the names of files and variables, in backticks or not."""
    identifiers: list[str]


def take_literals(text: str) -> tuple[Literals, str]:
    """Also the rest of the text, whose digits are amounts."""
    code = [match[2] for match in INLINE_CODE.finditer(text)]
    prose = INLINE_CODE.sub(" ; ", text)
    rest = without_addresses(prose)
    found = Literals(addresses(prose), code + _BARE_CODE.findall(rest), _IDENTIFIER.findall(rest))
    return found, _IDENTIFIER.sub(" ; ", rest)


def parts_of(code: str) -> list[str]:
    """Of a menu path, a key chord or a chain of commands, which docs often give one by one."""
    if _MENU_PATH.fullmatch(code):
        return _ARROW.split(code)
    parts = code.split("+" if _CHORD.fullmatch(code) else "&&")
    return [part.strip() for part in parts if part.strip()]


def paths_and_chords(prose: str) -> list[str]:
    """Those outside backticks. Only bold shows where a path's first and last labels end."""
    return [path.replace("**", "") for path in _IN_BOLD.findall(prose)] + _CHORD.findall(prose)


def squeezed(code: str) -> str:
    """Without what a writer may change in a command: layout, quotes, case, the prompt, the
    brackets that mark an option, and the dash that a typesetter made of its two hyphens."""
    code = re.sub(r"[\\`*\"'“”‘’]", "", _STRING_PREFIX.sub(r"\1 ", code.lower()))
    code = re.sub(r"(?<!\S)[–—](?=[a-z])", "--", code)
    code = one_line(re.sub(r"\[(-[^\[\]]*)\]", r"\1", code)).removeprefix("$ ")
    return re.sub(r"(?<=[(\[{]) |,? (?=[)\]}])", "", code)


def holds(text: str, literal: str) -> bool:
    """Whether `literal` stands in `text`, and not merely inside a longer word or number."""
    before = r"(?<![a-z0-9])" if literal[:1].isalnum() else ""
    after = r"(?![a-z0-9])" if literal[-1:].isalnum() else ""
    return bool(re.search(before + r" ?".join(map(re.escape, literal.split())) + after, text))
