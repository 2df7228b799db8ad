"""Links become absolute, or just their label; an image goes, or becomes its word."""

import re

from ingestion.formats.content import Resolver
from ingestion.formats.markdown.inline import image
from ingestion.formats.markdown.page import GAP, Page

_LABEL = r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
_TOOLTIP = r"""(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
_TARGET = rf"\(\s*+(<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+){_TOOLTIP}\s*+\)"
_IMAGE = re.compile(rf"!{_LABEL}(?:\(((?:[^()\n]|\([^()\n]*+\))*+)\)|\[[^\[\]\n]*+\])?")
_LINK = re.compile(_LABEL + _TARGET)
_DEFINITION = re.compile(
    r"^ *+\[([^\[\]^\n]++)\]: *+(?:\n *+)?<?(?=[^\s<>]*?[./#?_…-])([^\s<>]++)>?"
    r"""(?:\s++["'(].*["')])? *+$""",
    re.M,
)
_REFERENCE = re.compile(r"\[([^\[\]]*+)\](?:\[([^\[\]]*+)\])?(?!\()")
_ONLY_A_LINK = re.compile(r"(?<![\w\]])\[[^\[\]]{3,}+\]\[(?!\d)")
_HIDDEN_NOTE = re.compile(r"^\[(?://|comment)\]: +(?:#|<>).*", re.M)


def rewrite_links(text: str, resolve: Resolver, page: Page) -> str:
    if "[" not in text:
        return text

    text = _HIDDEN_NOTE.sub("", text)

    def key(name: str) -> str:
        return " ".join(page.hidden.restore(name).casefold().split())

    targets = {key(name): target for name, target in _DEFINITION.findall(text)}

    def link(label: str, target: str) -> str:
        url = (
            page.added(resolve(page.hidden.restore(target).strip("<>").replace("\\", "")))
            if label.strip() and GAP not in target
            else ""
        )
        return f"[{label.strip()}]({url})" if url else label

    def picture(found: re.Match[str]) -> str:
        is_image = len(found[0]) > len(found[1]) + 3 or key(found[1]) in targets
        return image(found[1], found[2] or "", found, page) if is_image else found[0]

    text = _IMAGE.sub(picture, text)
    text = _LINK.sub(lambda found: link(found[1], found[2]), text)

    def reference(found: re.Match[str]) -> str:
        target = targets.get(key(found[2] or found[1]))
        if target:
            return link(found[1], target)
        # As in MkDocs, whose plugins find such targets; but `rows[i][j]` is no link.
        if page.make.name and _ONLY_A_LINK.match(found.string, found.start()):
            return page.leave_out(
                "targets of links", "they are not defined in the source", found[1]
            )
        return found[0]

    return _REFERENCE.sub(reference, _DEFINITION.sub("", text))
