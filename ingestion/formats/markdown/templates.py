"""Comments, MDX scripts and expressions, Liquid tags and Hugo shortcodes."""

import re
from collections.abc import Mapping

from ingestion.formats.looks import is_hidden, keeps_out
from ingestion.formats.markdown.components import LIQUID, SHORTCODE, TAG, callout, label, props_of
from ingestion.formats.markdown.liquid import OUTPUT, value_of
from ingestion.formats.markdown.page import GAP, Page, line_around, replace_between
from rag.text.markdown import fenced

_COMMENTS = (
    (re.compile("<!--(?! *@include:)"), re.compile("-->")),
    (re.compile(r"\{ ?/\*"), re.compile(r"\*/ ?\}")),
    (re.compile(r"\{%-? *comment *-?%\}"), re.compile(r"\{%-? *endcomment *-?%\}")),
    (re.compile(r"\{::comment\}"), re.compile(r"\{:/(?:comment)?\}")),
    (re.compile(r"\{#-?\s(?=[^{}]*+(?<=#)\})"), re.compile(r"#\}")),
    (re.compile(r"\{>>"), re.compile(r"<<\}")),
)
_MACRO_IN_COMMENT = re.compile(r"<!-- md:(\w++) ?([^<>\n]{0,300}?) ?-->")
_RAW = re.compile(r"\{%-? *raw *-?%\}"), re.compile(r"\{%-? *endraw *-?%\}")
_IMPORT = re.compile(
    r"""^import +(?:[\w*, ]*+(?:\{[^{}]*+\} *from *)?)["'][^"'\n]+["'];?[ \t]*$""", re.M
)
_EXPORT = re.compile(r"^export +(?:const|let|var|function|default|\{)(?:.|\n(?=.|\n[ \t}]))*", re.M)
_EXPORTED_NAME = re.compile(r"^export +(?:const|let|var) +(\w+)", re.M)
_CONSTANT = re.compile(
    r"""^export +(?:const|let|var) +(\w+) *= *("[^"\n]*"|'[^'\n]*'|[\d.]+|\{[^{}]*+\});? *$""", re.M
)
_MEMBER = re.compile(r"""\b(\w++): *+("[^"\n]*+"|'[^'\n]*+'|[\d.]++)(?=\s*+[,}])""")
_VARIABLE = re.compile(r"(?<![{\\])\{ ?((\w++)[\w.]*+) ?\}")
_LITERAL = re.compile(r"""(?<![={$])\{(["'])([^{}\n]{0,300})\1\}""")
_CALL = re.compile(r"(?<![={$])\{\w[\w.]*+\([^{}\n]*\)\}")
_PARAM = re.compile(r"""\{\{[<%] *+_?param +["']?([\w.-]++)["']? *+/?[>%]\}\}""")
_ESCAPED_SHORTCODE = re.compile(r"(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})")
_HEADING_ID = re.compile(
    r"\{:? *#([\w.:-]++)(?: [^{}\n]{0,300}(?<!#))?\}|\{/\* *#([\w.:-]+) *\*/\}"
)
_ATTRIBUTE_LIST = re.compile(
    r"\{(?::[^{}\n]{1,200}| ?(?:\.[a-z_]|data-)[^{}\n]{0,200})\}"
    r"|(?:(?<=[)\]:*_\ufdd2])|(?<!\S)(?=\{ ))\{ ?[a-z-]++=[^{}\n]{1,300}\}"
    r"|\[\[toc\]\]|^\[TOC\]$",
    re.M,
)
_CONTENTS = re.compile(r"^(?:[-*]|1\.) .*\n\{: ?toc ?\}", re.M)
_CLASS_LINE = re.compile(r"^[ >]*+\{: *+\.(\w++)[^{}\n]*+\}\n(?=.)", re.M)
_CODE_SHORTCODES = ("highlight", "code", "codeblock", "mermaid")
_WORKFLOW_VALUES = ("github.", "secrets.", "matrix.", "steps.", "env.", "runner.", "inputs.")
_LINKS = ("link", "post_url", "ref", "relref")
UNKNOWN_VALUE = "its value is not in the source"


def remove_between(text: str, opening: re.Pattern[str], closing: re.Pattern[str]) -> str:
    return replace_between(text, opening, closing, lambda *_: "")


def remove_comments(text: str) -> str:
    text = _HEADING_ID.sub(_only_the_id, text)
    text = _MACRO_IN_COMMENT.sub(lambda m: f"({m[1]}: {m[2]})" if m[2] else "", text)
    for opening, closing in _COMMENTS:
        text = remove_between(text, opening, closing)
    return text


def _only_the_id(found: re.Match[str]) -> str:
    """Unless the rest hides its block, which a later pass must see."""
    hides = keeps_out(re.sub(r"[}]| \.", " ", found[0])) or is_hidden("", found[0])
    return found[0] if hides else f"{{#{found[1] or found[2]}}}"


def protect_raw(text: str, page: Page) -> str:
    brace = page.hidden.hide("{")
    return replace_between(text, *_RAW, lambda _, raw: raw.replace("{", brace))


def fence_code(text: str) -> str:
    """Hugo's code tabs and `highlight` hold code without a fence."""
    kept, at, pane, opening = [], 0, dict[str, str](), None
    for tag in SHORTCODE.finditer(text):
        closes, name, arguments, is_empty = tag.groups()
        if name == "tabpane":
            pane = {} if closes else {"code": "true", **props_of(arguments)}
        elif not closes and not is_empty and name in ("tab", "card", *_CODE_SHORTCODES):
            opening = tag
        elif closes and opening and name == opening[2]:
            props = pane | props_of(opening[3], unnamed=name == "highlight")
            language = props.get("lang") or props.get("codelang") or props.get("0", "")
            body = text[opening.end() : tag.start()]
            is_code = language or props.get("code") == "true" or name in _CODE_SHORTCODES
            is_text = props.get("text") == "true" or "```" in body or opening[0][2] == "%"
            if is_code and not is_text:
                head = "" if name == "highlight" else opening[0]
                kept += [text[at : opening.start()], head, f"\n{fenced(body, language)}\n"]
                at = tag.end() if name == "highlight" else tag.start()
            opening = None
    return "".join(kept) + text[at:]


def fill_code(code: str, variables: Mapping[str, str], page: Page) -> str:
    """In code, only what is surely the site's own variable is filled in."""

    def filled(found: re.Match[str]) -> str:
        name = found[1].strip().lower()
        is_own = found.re is _PARAM or name in page.files.site.variables or name[:5] == "page."
        return page.added(variables[name]) if is_own and name in variables else found[0]

    return _ESCAPED_SHORTCODE.sub("", OUTPUT.sub(filled, _PARAM.sub(filled, code)))


def constants(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in _CONSTANT.findall(text):
        members = _MEMBER.findall(value) if value[0] == "{" else [("", value)]
        found |= {f"{name[:99]}.{key}".rstrip(".").lower(): v.strip("\"'") for key, v in members}
    return found


def remove_script(text: str, variables: Mapping[str, str], page: Page) -> str:
    """Imports and exports go, and the expressions that name their values are filled in."""
    imports = " ".join(re.split("[\"']", line)[0] for line in _IMPORT.findall(text))
    names = {"props", "frontMatter", *re.findall(r"\w+", imports), *_EXPORTED_NAME.findall(text)}

    def filled(found: re.Match[str]) -> str:
        name, is_prop = found[1].lower(), found.string[found.start() - 1] == "="
        if found[2] not in names and f"props.{name}" not in variables:
            return found[0]  # A placeholder, as in /users/{id}.
        if name not in variables:
            return (
                found[0] if is_prop else page.leave_out(f"variable {found[1]}", UNKNOWN_VALUE, GAP)
            )
        value = page.added(variables[name])
        return f'"{value}"' if is_prop else value

    return _VARIABLE.sub(filled, _EXPORT.sub("", _IMPORT.sub("", text)))


def remove_templating(text: str, page: Page) -> str:
    """What is left once includes, conditions and known variables are done."""
    if not any(sign in text for sign in ("{", "[[toc]]", "[TOC]")):
        return text
    closed = {name for closes, name, _, _ in SHORTCODE.findall(text) if closes}
    closed |= {name[3:] for name, _ in LIQUID.findall(text) if name.startswith("end")}

    def tag(found: re.Match[str], name: str, arguments: str, has_body: bool) -> str:
        props = props_of(arguments, unnamed=True)
        first = props.get("0") or props.get("path", "")
        if name in _LINKS and not has_body:
            return _page_link(name, first)
        if name.lstrip("_") == "param" and len(props) == 1:
            value = value_of(first, page.variables)
            return (
                page.added(value)
                if value
                else page.leave_out(f"variable {first}", UNKNOWN_VALUE, GAP)
            )
        if name == "embed" and "url" in props:
            return f"[{props['url']}](<{props['url']}>) "
        words = label(name, props, has_body, page, _is_in_sentence(found))
        return f"{words} " if words and has_body else words

    def shortcode(found: re.Match[str]) -> str:
        return (
            "" if found[1] else tag(found, found[2], found[3], found[2] in closed and not found[4])
        )

    text = SHORTCODE.sub(shortcode, text)
    text = LIQUID.sub(
        lambda m: "" if m[1][:3] == "end" else tag(m, m[1], m[2], m[1] in closed), text
    )
    text = OUTPUT.sub(lambda found: _unknown_output(found, page), text)
    text = _CALL.sub(
        lambda m: page.leave_out(m[0], UNKNOWN_VALUE, GAP * _is_in_prose(m)),
        _LITERAL.sub(r"\2", text),
    )
    text = _CLASS_LINE.sub(
        lambda m: callout(m[1]) and f"{callout(m[1])}\n", _CONTENTS.sub("", text)
    )
    return _ESCAPED_SHORTCODE.sub("", _ATTRIBUTE_LIST.sub("", text))


def _is_in_prose(found: re.Match[str]) -> bool:
    return any(TAG.sub("", side).strip() for side in line_around(found))


def _is_in_sentence(found: re.Match[str]) -> bool:
    before, after = (TAG.sub("", found.re.sub("", side)) for side in line_around(found))
    words = f"{before} {after.partition('{')[0]}"
    return not before.startswith("#") and bool(re.search(r"[^\W\d_]", words))


def _page_link(kind: str, target: str) -> str:
    path, mark, anchor = target.partition("#")
    if kind == "post_url":
        path = f"/_posts/{path}"
    path += "" if not path or "." in path.rpartition("/")[2] or path[-1] == "/" else ".md"
    return f"{'/' * (kind == 'link')}{path.lstrip('/') if kind == 'link' else path}{mark}{anchor}"


def _unknown_output(found: re.Match[str], page: Page) -> str:
    name = found[1].strip()
    # Without spaces, `{{first_name}}` is a placeholder that the article is explaining.
    is_example = name == found[1] or name.startswith(_WORKFLOW_VALUES)
    if is_example and not name.startswith(("site.", "page.", "include.", "$frontmatter.")):
        return found[0]
    return page.leave_out(f"variable {name}", UNKNOWN_VALUE, GAP)
