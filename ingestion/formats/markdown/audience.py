"""Blocks that an anonymous reader does not see."""

import re

from ingestion.formats import looks
from ingestion.formats.looks import NOT_FOR_EVERYONE
from ingestion.formats.markdown.code import END, SPAN
from ingestion.formats.markdown.components import SHORTCODE, TAG, Props, props_of, words_of
from ingestion.formats.markdown.page import Page
from ingestion.formats.visibility import is_public_value
from rag.text.markdown import LIST_ITEM

_RESTRICTED = re.compile(
    r"(?:only|if|show|for|is)*(?:internal|private|hidden|hide|draft|comment|staff|employees?|admins?"
    r"|agents?only|llms?|aionly|authenticated|authorized|auth(?=only|gate|guard)|signedin|loggedin"
    r"|protect(?:ed)?|restricted|unpublished|conditional|featureflag|members(?=only)|if)"
    r"(?:only|use|note|notes|content|block|section|text|gate|guard|users?)*"
)
_NAMING_READERS = (
    *("audience", "visibility", "groups", "roles", "access", "data-audience", "data-visibility"),
)
_HIDING = ("hidden", "internal", "private", "draft")
_CONDITIONS = ("v-if", "v-else-if", "v-show", "v-for")
_CLASS_LIST = re.compile(r"\{:? *+(?:#[^\s{}]++ ++)?((?:\.|style=)[^{}\n]{1,200})\}")
_SPAN_AT_END = re.compile(
    rf"(?:!?\[[^\[\]]*+\](?:\([^()]*+\))?|(\*\*?|__?)[^*_]++\1|{SPAN}\d++{END})\Z"
)
_VOID = ("img", "br", "hr", "input")
_COLONS = re.compile(r"^[ \t]*+:{3,}+ *+([\w-]*+)(.*)", re.M)
_INDENTED = re.compile(
    rf"^( *+)(?:!!!|\?\?\?\+?) *+({_RESTRICTED.pattern})(?: .*)?$(?:\n++\1[ \t].*)*+", re.M
)
_EXPRESSION = re.compile(
    r"\{(?<![={$\\]\{)\s*+[!(]*+[\w$]++(?:[^{}<`\n&?]|\?\.){0,200}?(?:&&|\?\s|\.map\()"
    r"(?=[^{}<]{0,300}[<\"'])"
)


def remove_restricted(text: str, page: Page) -> str:
    """A block that is never closed takes the rest of its file with it."""
    for pattern in (TAG, SHORTCODE):
        text = _without_tagged(text, pattern, page)
    text = _INDENTED.sub(lambda block: page.leave_out(f"block {block[2]}", NOT_FOR_EVERYONE), text)
    text = _without_classed(_without_containers(text, page), page)
    return _without_expressions(text, page)


def _is_restricted(name: str, arguments: str, has_children: bool) -> bool:
    props: Props = props_of(arguments)
    word = "".join(words_of(name))
    readers = [props[key] for key in _NAMING_READERS if key in props]
    if word in ("visibility", "audience", "visible", "show"):
        readers += [props.get("for") or props.get("to") or ""] * (not readers)
    classes = f"{props.get('class', '')} {props.get('classname', '')}"
    return bool(
        _RESTRICTED.fullmatch(word)
        or any(who not in ("human", "humans") and not is_public_value(who) for who in readers)
        or any(props.get(key, "false") not in ("false", "until-found") for key in _HIDING)
        or any(props.get(key, "true") != "true" for key in _CONDITIONS)
        or looks.is_hidden(classes, arguments, has_children)
        or looks.is_for_some(classes, word in ("a", "link"))
    )


def _without_tagged(text: str, pattern: re.Pattern[str], page: Page) -> str:
    closed = {name for closes, name, _, _ in pattern.findall(text) if closes}
    kept, at, hiding, depth = [], 0, "", 0
    for tag in pattern.finditer(text):
        closes, name, arguments, is_empty = tag.groups("")
        if depth:
            depth += 0 if name != hiding or is_empty else -1 if closes else 1
            at = len(text) if depth else tag.end()
        elif name and not closes and _is_restricted(name, arguments, _opens_with_styled(tag)):
            if name not in closed and not (is_empty or "=" in arguments or _is_alone(tag)):
                continue  # A placeholder, such as <admin>.
            kept.append(page.leave_out(f"block {name}", NOT_FOR_EVERYONE, text[at : tag.start()]))
            stands_alone = (
                is_empty or name in _VOID or (pattern is SHORTCODE and name not in closed)
            )
            hiding, depth = name, int(not stands_alone)
            at = len(text) if depth else tag.end()
    return "".join(kept) + text[at:]


def _opens_with_styled(tag: re.Match[str]) -> bool:
    return bool(
        re.match(r"\s*<[^<>]*(?:class|font-?[sS]ize)", tag.string[tag.end() : tag.end() + 300])
    )


def _is_alone(tag: re.Match[str]) -> bool:
    return not tag.string[tag.start() - 1 : tag.start()].strip("\n") and tag[2][0].isupper()


def _without_containers(text: str, page: Page) -> str:
    kept, at, depth = [], 0, 0
    for marker in _COLONS.finditer(text) if ":::" in text else ():
        if depth:
            depth += 1 if marker[1] or marker[2].strip() else -1
        elif _RESTRICTED.fullmatch("".join(words_of(marker[1]))) or _hiding_list(marker[2]):
            before, depth = text[at : marker.start()], 1
            kept.append(page.leave_out(f"block {marker[1] or marker[2]}", NOT_FOR_EVERYONE, before))
        else:
            continue
        at = len(text) if depth else marker.end()
    return "".join(kept) + text[at:]


def _hiding_list(line: str) -> re.Match[str] | None:
    for found in _CLASS_LIST.finditer(line):
        is_link = line[found.start() - 1 : found.start()] == ")"
        if looks.keeps_out(found[1].replace(".", " "), is_link) or looks.is_hidden("", found[1]):
            return found
    return None


def _without_classed(text: str, page: Page) -> str:
    """`{: .hidden }` is about the span or the block that it touches."""
    if not _hiding_list(text):
        return text
    kept: list[str] = []
    hides_next, skipped_from = False, ""
    for line in text.split("\n"):
        if hides_next or (skipped_from and _goes_on(skipped_from, line)):
            skipped_from, hides_next = line if hides_next else skipped_from, False
            continue
        kept += [""] * bool(skipped_from)
        skipped_from = ""
        if not (found := _hiding_list(line)):
            kept.append(line)
            continue
        page.leave_out(f"block {found[0]}", NOT_FOR_EVERYONE)
        before, after = line[: found.start()], line[found.end() :]
        if span := _SPAN_AT_END.search(before[-2000:]):
            # With a second such span, the rest of the line goes too.
            kept.append(before[: -len(span[0])] + after * (not _hiding_list(after)))
        elif before.strip(" \t>") or after.strip():
            continue
        elif kept and kept[-1].strip(" \t>"):
            _drop_last_block(kept, is_nested=before[:1].isspace())
        else:
            hides_next = True
    return "\n".join(kept)


def _goes_on(first: str, line: str) -> bool:
    """Whether a line belongs to the block that began with `first`."""
    if first.startswith("#") or line.startswith("#"):
        return False
    if LIST_ITEM.match(first):
        return not line[:1].strip() or bool(LIST_ITEM.match(line))
    return bool(line.strip())


def _drop_last_block(lines: list[str], is_nested: bool) -> None:
    """A list is one block, blank lines and all."""
    top = lines.pop()
    while lines and not top.startswith("#") and not (is_nested and LIST_ITEM.match(top)):
        if lines[-1].startswith("#"):
            return
        if not lines[-1].strip():
            above = "".join(lines[-2:-1])
            in_list = LIST_ITEM.match(top) and (LIST_ITEM.match(above) or above[:1].isspace())
            if is_nested or not (in_list or top[:1].isspace()):
                return
        top = lines.pop() or top


def _without_expressions(text: str, page: Page) -> str:
    """MDX's `{user.isStaff && <p>…</p>}`."""
    kept, at = [], 0
    while start := _EXPRESSION.search(text, at):
        kept.append(page.leave_out(start[0], "it depends on code", text[at : start.start()]))
        at, depth = len(text), 0
        for brace in re.compile("[{}]").finditer(text, start.start()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                at = brace.end()
                break
    return "".join(kept) + text[at:]
