"""What must be copied exactly: addresses, commands and identifiers."""

import re

from rag.text.marks import INLINE_CODE

_URL_CHARACTERS = r"[!#-&*-;=?-Z\\^_a-z~]"
_ADDRESS = re.compile(
    rf"(?:https?://|\bwww\.){_URL_CHARACTERS}+"
    r"|(?<![\w.+-])[a-z0-9._+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
    r"|(?<![a-z0-9.@/-])(?:[a-z0-9-]{1,63}\.){1,6}"
    r"(?-i:com|org|net|io|gov|edu|dev|app|ai|co|kr|uk|de|me|ly|gg|xyz|info|example)(?![a-z0-9-])"
    rf"(?:/{_URL_CHARACTERS}*)?",
    re.IGNORECASE,
)
_LINK_TARGET = re.compile(r"(?<=\]\()(?!\d+\))[^\s()]+(?=[) ])")
_BARE_COMMAND = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\bsudo [\w./-]+"
    r"|\b(?:rm|curl|wget|chmod|chown|kill) -{1,2}\w+(?: [/~][\w/*-]*)?"
    r"|\b(?:npm|pnpm|yarn|pip3?|apt|apt-get|brew|gem|cargo) (?:install|add|remove|uninstall)"
    r" (?!(?:to|and|or|in|command|the|on|first|again)\b)[\w@/-]+",
    re.ASCII,
)
# A version, a network address, a phone number, or a code such as E-1042 or SAVE20.
_IDENTIFIER = re.compile(
    r"(?<![A-Za-z\d.])(?:v?\d+(?:\.\d+){2,}|(?:\d{1,4}-){1,3}\d{3,4}-\d{4}"
    r"|[A-Z]{1,10}[-_]\d{2,}[A-Z\d]*|[A-Za-z][A-Za-z_]*\d(?:\.?\d)[A-Za-z\d]*)(?![A-Za-z\d])"
)


def take_literals(text: str) -> tuple[list[str], list[str], list[str], str]:
    """The addresses, the commands and the identifiers of a sentence, and the rest of it."""
    commands = [match[2] for match in INLINE_CODE.finditer(text)]
    text = INLINE_CODE.sub(" ; ", text)
    addresses, text = take_addresses(text)
    commands += _BARE_COMMAND.findall(text)
    identifiers = _IDENTIFIER.findall(text)
    return addresses, commands, identifiers, _IDENTIFIER.sub(" ; ", text)


def take_addresses(text: str) -> tuple[list[str], str]:
    found = _LINK_TARGET.findall(text)
    text = _LINK_TARGET.sub(" ; ", text)
    found += _ADDRESS.findall(text)
    return [address.rstrip(".,;:!?*_") for address in found], _ADDRESS.sub(" ; ", text)


def bare_address(address: str) -> str:
    address = address.replace("\\", "").lower()
    return re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", address).rstrip("/")


def squeezed(code: str) -> str:
    """Without what a writer may change in a command: layout, quotes, case, the prompt, and
    the brackets that mark an option."""
    code = re.sub(r"[\\`*\"'“”‘’]", "", code.lower())
    code = re.sub(r"\[(-[^\[\]]*)\]", r"\1", code)
    return " ".join(code.split()).removeprefix("$ ")


def holds(text: str, literal: str) -> bool:
    """Whether `literal` stands in `text`, and not merely inside a longer word or number."""
    before = r"(?<![a-z0-9])" if literal[:1].isalnum() else ""
    after = r"(?![a-z0-9])" if literal[-1:].isalnum() else ""
    return bool(re.search(before + r" ?".join(map(re.escape, literal.split())) + after, text))
