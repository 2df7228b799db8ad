"""Comments, MDX imports and expressions, Liquid tags and Hugo shortcodes."""

import re

from ingestion.formats.markdown.code import HiddenCode
from ingestion.formats.markdown.front_matter import Fields

CALLOUTS = frozenset(
    "note tip info warning caution danger important hint success attention notice".split()  # noqa: SIM905
)

_COMMENTS = (
    (re.compile("<!--"), re.compile("-->")),
    (re.compile(r"\{ ?/\*"), re.compile(r"\*/ ?\}")),
    (re.compile(r"\{%-? *comment *-?%\}"), re.compile(r"\{%-? *endcomment *-?%\}")),
)
_RAW = re.compile(r"\{%-? *raw *-?%\}((?:[^{]|\{(?!%-? *(?:end)?raw))*+)\{%-? *endraw *-?%\}")
_IMPORT = re.compile(
    r"""^import +(?:[\w*, ]*+(?:\{[^{}]*+\} *from *)?)["'][^"'\n]+["'];?[ \t]*$""", re.M
)
_EXPORT = re.compile(r"^export +(?:const|let|var|function|default|\{)(?:.|\n(?=.|\n[ \t}]))*", re.M)
_EXPORTED_NAME = re.compile(r"^export +(?:const|let|var) +(\w+)", re.M)
_VARIABLE = re.compile(r"(?<![={$])\{(\w++)[\w.]*+\}")
_TAG = re.compile(r"\{%-?\s*([^{}]{0,1000}?)-?%\}|\{\{[<%]\s*([^{}]{0,1000}?)[>%]\}\}")
_OUTPUT = re.compile(r"(?<!=)\{\{-?([^{}\n]{1,300}?)-?\}\}")
_EXPRESSION = re.compile(
    r"""(?<![={$])\{(?:(["'])([^{}\n]{0,300})\1|(?:props|frontMatter)\.(\w+)|\w+\([^{}\n]*\))\}"""
)
_HEADING_ID = re.compile(r"\{:? *#([\w.:-]+)(?: +\.[\w-]+)* *\}|\{/\* *#([\w.:-]+) *\*/\}")
_ATTRIBUTE_LIST = re.compile(r"\{(?::[^{}\n]{1,200}| ?\.[a-z][^{}\n]{0,200})\}")
_LABEL = re.compile(r"""\b(title|label|style|type)=["']([^"']+)["']""")


def remove_templating(text: str, fields: Fields, hidden: HiddenCode) -> str:
    if "{" in text:
        text = _RAW.sub(
            lambda found: hidden.hide(found[1]) if "\n" not in found[1] else found[1], text
        )
        text = _HEADING_ID.sub(lambda found: f"{{#{found[1] or found[2]}}}", text)
    for opening, closing in _COMMENTS:
        text = remove_between(text, opening, closing)
    if "import " in text or "export " in text:
        text = _remove_script(text)
    if "{" not in text:
        return text
    text = _TAG.sub(_tag_label, text)
    text = _OUTPUT.sub(lambda found: _output(found, fields), text)
    text = _EXPRESSION.sub(lambda m: m[2] or fields.get((m[3] or "").lower(), ""), text)
    return _ATTRIBUTE_LIST.sub("", text)


def _remove_script(text: str) -> str:
    """Imports and exports go, and so do the expressions that would show their values."""
    imports = " ".join(re.split("[\"']", line)[0] for line in _IMPORT.findall(text))
    names = {*re.findall(r"\w+", imports), *_EXPORTED_NAME.findall(text)}
    text = _EXPORT.sub("", _IMPORT.sub("", text))
    return _VARIABLE.sub(lambda found: "" if found[1] in names else found[0], text)


def remove_between(text: str, opening: re.Pattern[str], closing: re.Pattern[str]) -> str:
    """Unlike one lazy pattern, this stays linear when openings are never closed."""
    kept, at = [], 0
    while (start := opening.search(text, at)) and (end := closing.search(text, start.end())):
        kept.append(text[at : start.start()])
        at = end.end()
    return "".join(kept) + text[at:]


def callout(kind: str, title: str = "") -> str:
    """How every dialect's notes, warnings and tabs begin in plain Markdown."""
    title = title.strip().replace("**", "")
    if kind.lower() not in CALLOUTS or kind.lower() == title.lower():
        return f"**{title}**" if title else ""
    return f"**{kind.capitalize()}: {title}**" if title else f"**{kind.capitalize()}:**"


def _tag_label(found: re.Match[str]) -> str:
    name, _, arguments = (found[1] or found[2] or "").strip().partition(" ")
    if name in ("link", "ref", "relref"):
        return arguments.strip("\"' ")
    options = dict(_LABEL.findall(arguments))
    kind = options.get("style") or options.get("type") or name
    label = callout(kind, options.get("title") or options.get("label") or "")
    content = re.search(r"""\bcontent=(["'])(.*?)\1""", arguments)
    return f"{label} {content[2]}".strip() if content else label and f"{label} "


def _output(found: re.Match[str], fields: Fields) -> str:
    expression = found[1].strip()
    if literal := re.match(r"""(["'])(.*?)\1""", expression):
        return literal[2]
    if expression.startswith("page."):
        return fields.get(expression.removeprefix("page.").lower(), "")
    # Without spaces, `{{first_name}}` is a placeholder that the article is explaining.
    is_placeholder = expression == found[1] and not expression.startswith(("site.", "include."))
    return found[0] if is_placeholder else ""
