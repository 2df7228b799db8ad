"""What an icon or a small image says, going by its name."""

import re

_SYMBOLS = {
    "✓": "check checkmark checked tick done yes check2",
    "✗": "x xmark times close cross cancel no ban clear",
    "–": "minus dash",
    "⚠": "warning alert exclamation",
    "→": "arrow-right chevron-right",
}
_BY_NAME = {name: symbol for symbol, names in _SYMBOLS.items() for name in names.split()}
_ICON_SET = re.compile(
    r"(?:fa[srlb]?|fontawesome|bi|mdi|material|octicons?|glyphicon|icons?|lucide|simple|ti|ri)\b"
)
_STYLE = re.compile(
    r"fa[srlbd]?|fontawesome|bi|mdi|material|octicons?|glyphicon|icons?|lucide|simple|ti|ri|solid"
    r"|regular|light|brands|outlined?|fill(?:ed)?|bold|thick|heavy|fw|lg|sm|xs|xl|\d+(?:x|px)?"
    r"|symbols|green|red|gr[ae]y|white|black"
)
_FRAMES = ("circle", "square", "triangle", "box", "mark", "octagon", "decagram")


def icon_name(classes: str) -> str:
    """`printer` for `fa fa-printer text-muted`; empty if no class is an icon set's."""
    return " ".join(_words(" ".join(filter(_ICON_SET.match, classes.lower().split()))))


def icon_text(name_or_classes: str) -> str:
    """The symbol for a tick, a cross and the like; empty for any other icon."""
    words = _words(icon_name(name_or_classes) or name_or_classes)
    return _BY_NAME.get("-".join(word for word in words if word not in _FRAMES), "")


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", name.lower()) if not _STYLE.fullmatch(word)]
