"""Blocks that an anonymous reader does not see."""

import re

from ingestion.formats.markdown.components import SHORTCODE, TAG, Props, props_of, words_of
from ingestion.formats.markdown.page import Page
from ingestion.formats.visibility import is_public_value

NOT_FOR_EVERYONE = "not shown to every visitor"

_RESTRICTED = re.compile(
    r"(?:only|if|show|for|is)*(?:internal|private|hidden|hide|draft|comment|staff|employees?|admins?"
    r"|agents?only|llms?|aionly|authenticated|authorized|auth(?=only|gate|guard)|signedin|loggedin"
    r"|protect(?:ed)?|restricted|unpublished|conditional|featureflag|members(?=only)|if)"
    r"(?:only|use|note|notes|content|block|section|text|gate|guard|users?)*"
)
_NAMING_READERS = (
    *("audience", "visibility", "groups", "roles", "access", "data-audience", "data-visibility"),
)
_HIDING = ("hidden", "internal", "private", "draft", "v-if", "v-else-if", "v-show", "v-for")
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "internal", "internal-only"})
_NO_DISPLAY = re.compile(r"""(?:display|visibility)["']?\s*+:\s*+["']?(?:none|hidden)""")
_VOID = ("img", "br", "hr", "input")
_COLONS = re.compile(r"^[ \t]*+:{3,}+ *+([\w-]*+).*", re.M)
_INDENTED = re.compile(
    rf"^( *+)(?:!!!|\?\?\?\+?) *+({_RESTRICTED.pattern})(?: .*)?$(?:\n++\1[ \t].*)*+", re.M
)
_EXPRESSION = re.compile(
    r"(?<![={$\\])\{\s*+[!(]*+[\w$]++(?:[^{}<`\n&?]|\?\.){0,200}?(?:&&|\?\s|\.map\()"
    r"(?=[^{}<]{0,300}[<\"'])"
)


def remove_restricted(text: str, page: Page) -> str:
    """A block that is never closed takes the rest of its file with it."""
    for pattern in (TAG, SHORTCODE):
        text = _without_tagged(text, pattern, page)
    text = _INDENTED.sub(lambda block: page.leave_out(f"block {block[2]}", NOT_FOR_EVERYONE), text)
    return _without_expressions(_without_containers(text, page), page)


def _is_restricted(name: str, arguments: str) -> bool:
    props: Props = props_of(arguments)
    word = "".join(words_of(name))
    readers = [props[key] for key in _NAMING_READERS if key in props]
    if word in ("visibility", "audience", "visible", "show"):
        readers += [props.get("for") or props.get("to") or ""] * (not readers)
    classes = f"{props.get('class', '')} {props.get('classname', '')}"
    # `hidden dark:block` and `d-none d-md-block` are shown on some screens.
    is_responsive = re.search(r":|d-\w+-", classes)
    return bool(
        _RESTRICTED.fullmatch(word)
        or any(who not in ("human", "humans") and not is_public_value(who) for who in readers)
        or any(props.get(key, "false") not in ("false", "until-found") for key in _HIDING)
        or (_HIDING_CLASSES.intersection(classes.split()) and not is_responsive)
        or _NO_DISPLAY.search(arguments)
    )


def _without_tagged(text: str, pattern: re.Pattern[str], page: Page) -> str:
    closed = {name for closes, name, _, _ in pattern.findall(text) if closes}
    kept, at, hiding, depth = [], 0, "", 0
    for tag in pattern.finditer(text):
        closes, name, arguments, is_empty = tag.groups("")
        if depth:
            depth += 0 if name != hiding or is_empty else -1 if closes else 1
            at = len(text) if depth else tag.end()
        elif name and not closes and _is_restricted(name, arguments):
            if name not in closed and not (is_empty or "=" in arguments or _is_alone(tag)):
                continue  # A placeholder, such as <admin>.
            kept.append(page.leave_out(f"block {name}", NOT_FOR_EVERYONE, text[at : tag.start()]))
            stands_alone = (
                is_empty or name in _VOID or (pattern is SHORTCODE and name not in closed)
            )
            hiding, depth = name, int(not stands_alone)
            at = len(text) if depth else tag.end()
    return "".join(kept) + text[at:]


def _is_alone(tag: re.Match[str]) -> bool:
    return not tag.string[tag.start() - 1 : tag.start()].strip("\n") and tag[2][0].isupper()


def _without_containers(text: str, page: Page) -> str:
    kept, at, depth = [], 0, 0
    for marker in _COLONS.finditer(text) if ":::" in text else ():
        if depth:
            depth += 1 if marker[1] else -1
        elif _RESTRICTED.fullmatch("".join(words_of(marker[1]))):
            before, depth = text[at : marker.start()], 1
            kept.append(page.leave_out(f"block {marker[1]}", NOT_FOR_EVERYONE, before))
        else:
            continue
        at = len(text) if depth else marker.end()
    return "".join(kept) + text[at:]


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
