"""Symbol fonts draw a tick where the file holds `ü`."""

from functools import cache

_FONTS = ("Symbol", "Webdings", "Wingdings", "Wingdings 2", "Wingdings 3")
_FAMILIAR = str.maketrans("🗶🗴🗙🗸🗹🗷🗵", "✗✗✗✓☑☒☒")
"""Few devices can draw the exact ones."""


def as_drawn(text: str, font: str | None) -> str:
    name = (font or "").title()
    return text.translate(_table(name)) if name in _FONTS else text


@cache
def _table(font: str) -> dict[int, str]:
    """Word also stores each symbol in the private use area."""
    from mammoth.docx.dingbats import dingbats

    return {
        area + code: chr(symbol).translate(_FAMILIAR)
        for (name, code), symbol in dingbats.items()
        if name == font
        for area in (0, 0xF000)
    }
