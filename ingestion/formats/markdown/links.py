"""Images go; links become absolute, or just their label."""

import re

from ingestion.formats.content import Resolver

_LABEL = r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
_TOOLTIP = r"""(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
_TARGET = rf"\(\s*+(<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+){_TOOLTIP}\s*+\)"
_IMAGE = re.compile(rf"!{_LABEL}(?:\((?:[^()\n]|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\])")
_LINK = re.compile(_LABEL + _TARGET)
_DEFINITION = re.compile(
    r"""^ {0,3}\[([^\[\]^\n]+)\]: +<?([^\s<>]*[./#][^\s<>]*)>?(?: +["'(].*)? *$""", re.M
)
_REFERENCE = re.compile(r"\[([^\[\]\n]++)\](?:\[([^\[\]\n]*+)\])?(?!\()")
_HIDDEN_NOTE = re.compile(r"^\[(?://|comment)\]: +(?:#|<>).*", re.M)


def rewrite_links(text: str, resolve: Resolver) -> str:
    if "[" not in text:
        return text

    def link(label: str, target: str) -> str:
        url = resolve(target.strip("<>")) if label.strip() else ""
        return f"[{label.strip()}]({url})" if url else label

    text = _LINK.sub(lambda found: link(found[1], found[2]), _IMAGE.sub("", text))
    if "]: " not in text:
        return text
    text = _HIDDEN_NOTE.sub("", text)
    targets = {name.casefold(): target for name, target in _DEFINITION.findall(text)}

    def reference(found: re.Match[str]) -> str:
        target = targets.get((found[2] or found[1]).casefold())
        return link(found[1], target) if target else found[0]

    return _REFERENCE.sub(reference, _DEFINITION.sub("", text))
