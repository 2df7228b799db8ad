"""Conditions and variables of Liquid and its kin, as they turn out for an anonymous visitor."""

import re
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field

from ingestion.formats.looks import NOT_FOR_EVERYONE
from ingestion.formats.markdown.components import LIQUID
from ingestion.formats.markdown.page import Page

OUTPUT = re.compile(r"(?<!=)\{\{(?![<%])-?([^{}\n]{1,300}?)-?\}\}")
_TOKEN = re.compile(f"{LIQUID.pattern}|{OUTPUT.pattern}")
_GO_TEMPLATE = re.compile(r" *+((if|with|range) (?=.*[.$(])|else\b|end(?= *$))")
_COMPARISON = re.compile(r"(not |!)?([\w$.-]++)(?: *+([=!])==? *+(\S.*))?")
_UNSET_IS_EMPTY = ("visitor.", "user.", "page.", "include.")
_KEEPING_FILTERS = re.compile(
    r"relative_url|absolute_url|markdownify|strip|escape|safe|url|prepend: *site\.\w+"
)
_CONDITIONS = ("if", "unless", "ifversion")
_UNREAD = ("for", "case", "macro", "tablerow")


@dataclass(slots=True)
class _Block:
    name: str
    shows: bool
    is_settled: bool = True
    """No later branch may be shown."""
    captures: str = ""
    parts: list[str] = field(default_factory=list)


def run_liquid(text: str, variables: MutableMapping[str, str], page: Page) -> str:
    """Other tags, and variables without a value, stay for later passes."""
    around, at = [_Block("", shows=True)], 0
    for token in _TOKEN.finditer(text):
        block, name, rest = around[-1], token[1] or "", (token[2] or "").strip()
        if go := _GO_TEMPLATE.match(token[3] or ""):
            name, rest = "if" if go[2] else go[1].replace("end", "endif"), token[3].strip()
        if block.shows:
            block.parts.append(text[at : token.start()])
        at = token.end()
        if name in (*_CONDITIONS, *_UNREAD):
            around.append(_Block(name, False, not block.shows, parts=block.parts))
            _branch(around[-1], name, rest, variables, page)
        elif name in ("else", "elsif", "elif") and block.name:
            _branch(block, name, rest, variables, page)
        elif name == "capture":
            around.append(_Block(name, block.shows, captures=rest.lower()))
        elif block.name and name == f"end{block.name.removesuffix('version')}":
            if around.pop().captures and block.shows:
                variables[block.captures] = "".join(block.parts).strip()
        elif block.shows and name in ("assign", "set"):
            key, _, expression = rest.partition("=")
            if (value := value_of(expression, variables)) is not None:
                variables[key.strip().lower()] = value
        elif block.shows:
            value = None if token[1] else value_of(token[3], variables)
            block.parts.append(token[0] if value is None else page.added(value))
    if around[-1].shows:
        around[-1].parts.append(text[at:])
    return "".join(around[0].parts)


def value_of(expression: str, variables: Mapping[str, str]) -> str | None:
    name, *filters = (part.strip() for part in expression.split("|"))
    literal = re.fullmatch(r"""(["'])([^"']*)\1|(\d[\d.]*|true|false)""", name)
    value = (literal[2] or literal[3] or "") if literal else variables.get(name.lower())
    for each in filters:
        if each.startswith("default:"):
            value = value or value_of(each.removeprefix("default:"), variables)
        elif not _KEEPING_FILTERS.fullmatch(each):
            return None
    return value


def _branch(
    block: _Block, name: str, condition: str, variables: Mapping[str, str], page: Page
) -> None:
    if block.is_settled:
        block.shows = False
        return
    holds = True if name == "else" else None if name in _UNREAD else _holds(condition, variables)
    block.shows = holds is (name != "unless")
    block.is_settled = block.shows or holds is None
    if not block.shows:
        reason = "only the site's build can work it out" if holds is None else NOT_FOR_EVERYONE
        page.leave_out(f"block {name} {condition}", reason)


def _holds(condition: str, variables: Mapping[str, str]) -> bool | None:
    """None if that cannot be told."""
    for joint, decisive in ((r" or |\|\|", True), (r" and |&&", False)):
        if len(parts := re.split(joint, condition)) > 1:
            if "(" in condition:
                return None
            results = [_holds(part.strip(), variables) for part in parts]
            return decisive if decisive in results else None if None in results else not decisive
    if not (found := _COMPARISON.fullmatch(condition)):
        return None
    negated, name, operator, other = found.groups()
    value = value_of(name, variables)
    if (value is None and not name.startswith(_UNSET_IS_EMPTY)) or "{{" in (value or ""):
        return None
    if not operator:
        return (value not in (None, "false")) != bool(negated)
    if (expected := value_of(other, variables)) is None:
        return None
    return ((value == expected) == (operator == "=")) != bool(negated)
