"""What classes, styles and a list's attributes do to text, in every format that has them."""

import re
from collections.abc import Mapping

NOT_FOR_EVERYONE = "not shown to every visitor"
UNREAD_FRAME = "it shows another page"
SPOKEN_ONLY = frozenset(
    {"sr-only", "visually-hidden", "visibility-hidden", "screen-reader-text", "visuallyhidden"}
)
CENTS = re.compile(r"(?<![a-z])(?:cents?|decimals?|fraction)(?![a-z])", re.I)
"""The class of a price's last two digits, which a style sheet sets apart in place of a point."""

_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "hide"})
_SHOWN_ON_SOME_SCREENS = re.compile(
    r"\b(?:d-)?(?:sm|md|lg|2?xl|dark)[:-](?:block|flex|inline|table|grid|contents)"
)
_STYLED_AWAY = re.compile(
    r"""(?<![\w-])(?:display|visibility)["']?\s*+:\s*+["']?(?:none|hidden)""", re.I
)
_NO_SIZE = re.compile(r"""(?<![\w-])font-?size["']?\s*+:\s*+["']?0(?:\.0+)?(?![.\d])""", re.I)
_FOR_SOME = re.compile(
    r"(?:(?:visible|show)-(?:to|for|if)-|only-|for-)?(?P<who>internal|staff|agents?|admins?|managers?"
    r"|employees?|members?|(?:logged|signed)-?in|authenticated)(?:-(?:only|notes?|content))?",
    re.I,
)
_STYLED_AS = {
    "s": r"line-through"
    r"|(?<![\w-])(?:strike(?:-?through|out)?|(?:old|was)-price|price-(?:old|was))(?![\w-])",
    "sup": r"vertical-align\s*:\s*super|(?<![\w-])(?:sup|superscript|align-super)(?![\w-])",
    "sub": r"vertical-align\s*:\s*sub\b|(?<![\w-])subscript(?![\w-])",
}
_STYLED = re.compile("|".join(f"(?P<{tag}>{signs})" for tag, signs in _STYLED_AS.items()), re.I)


def is_hidden(classes: str, style: str = "", has_children: bool = False) -> bool:
    """A box of elements takes a font size of 0 only to close the gaps between them."""
    return bool(
        _STYLED_AWAY.search(style)
        or (not has_children and _NO_SIZE.search(style))
        or (_HIDING_CLASSES.intersection(classes.split()) and not is_responsive(classes))
    )


def is_responsive(classes: str) -> bool:
    return bool(_SHOWN_ON_SOME_SCREENS.search(classes))


def is_for_some(classes: str, is_link: bool = False) -> bool:
    """A theme's script or style sheet shows these to certain visitors alone."""
    marks = filter(None, map(_FOR_SOME.fullmatch, classes.replace("_", "-").split()))
    # On a link, a bare `internal` says that it stays within the site.
    return any(mark[0] != mark["who"] or (mark[0] == "internal" and not is_link) for mark in marks)


def keeps_out(classes: str, is_link: bool = False) -> bool:
    return is_hidden(classes) or is_for_some(classes, is_link)


def styled_as(classes_and_style: str) -> str:
    """The tag with the same look: `s`, `sup`, `sub` or none."""
    found = _STYLED.search(classes_and_style)
    return str(found.lastgroup) if found else ""


def checkbox(is_checked: bool) -> str:
    return "✓" if is_checked else "☐"


class Numbering:
    """Counts an `ol`'s items as a browser does."""

    def __init__(self, attributes: Mapping[str, object], items: int) -> None:
        self._step = -1 if "reversed" in attributes else 1
        self._next = _number(attributes.get("start"), items if self._step < 0 else 1)
        self._type = str(attributes.get("type"))
        self.count = 0

    def marker(self, value: object) -> str:
        """Markdown counts in digits only, so a letter follows a bullet."""
        number = _number(value, self._next)
        self._next, self.count = number + self._step, self.count + 1
        if self._type not in ("a", "A", "i", "I") or not 0 < number < 4000:
            return f"{number}. "
        mark = _letters(number) if self._type in "aA" else _roman(number)
        return f"- {mark.upper() if self._type.isupper() else mark}. "


def _number(value: object, otherwise: int) -> int:
    return int(str(value)) if re.fullmatch(r"-?\d{1,9}", str(value)) else otherwise


def _letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("a") + last)


def _roman(number: int) -> str:
    shapes = ("", "0", "00", "000", "01", "1", "10", "100", "1000", "02")
    return "".join(
        signs[int(at)]
        for digit, signs in zip(f"{number:04}", ("m", "cdm", "xlc", "ivx"), strict=True)
        for at in shapes[int(digit)]
    )
