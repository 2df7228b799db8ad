"""What Sphinx's directives and roles show."""

import re
from collections.abc import Mapping

from ingestion.formats.looks import keeps_out


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


ADMONITIONS = {
    name: name.title()
    for name in ("attention", "caution", "danger", "error", "hint", "important", "note", "tip")
} | {"warning": "Warning", "seealso": "See also"}
LABELS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    **_each("admonition topic sidebar rubric centered table dropdown collapse toggle", "{}"),
    **_each("tab group-tab tab-item card grid-item-card button-link button-ref", "{}"),
    **_each("function class method attribute property data exception decorator type", "{}"),
    **_each("classmethod staticmethod member macro struct enum var envvar confval", "{}"),
    **_each("option cmdoption describe object", "{}"),
    **{verb: f"{verb.upper()} {{}}" for verb in ("get", "post", "put", "patch", "delete", "head")},
    **_each("container div rst-class cssclass tabs tab-set tab-set-code grid grid-item hlist", ""),
    **_each("glossary figure compound epigraph highlights pull-quote module card-carousel", ""),
}
CODE = ("code", "code-block", "sourcecode", "code-tab", "prompt", "math", "doctest", "testcode")
SHOW_NO_TEXT = _each(
    """toctree contents index highlight currentmodule program default-role default-domain role
    sectnum title tabularcolumns sectionauthor moduleauthor codeauthor testsetup testcleanup""",
    "",
)
_REASONS = _each("todo todolist", "a note for the authors") | {
    "raw": "raw output is not read",
    "ifconfig": "it depends on how the site is built",
}
GIVE_NEXT_A_CLASS = ("rst-class", "cssclass")
_GIVE_CLASSES = ("container", "div", *GIVE_NEXT_A_CLASS)

ROLE_TAGS = {
    role: tag
    for tag, roles in {
        "sup": "sup superscript",
        "sub": "sub subscript",
        "del": "del strike strikethrough s",
        "strong": "strong guilabel menuselection command program",
        "em": "emphasis dfn title-reference title t",
        "code": "code literal file samp kbd math regexp mimetype",
    }.items()
    for role in roles.split()
}
ICON_ROLES = ("octicon", "fa", "material-")
"""How their names begin."""
NAMES_CODE = re.compile(
    r"(?:\w+:)?(?:func|meth|class|attr|data|exc|mod|obj|const|envvar|option|confval|type|member)"
)
STANDARDS = {
    "pep": ("https://peps.python.org/pep-%s/", "PEP %s"),
    "rfc": ("https://datatracker.ietf.org/doc/html/rfc%s", "RFC %s"),
}


def title_and_target(role_text: str) -> tuple[str, str]:
    """Of `title <target>`; a bare target has no title."""
    title, bracket, target = role_text.removesuffix(">").rpartition("<")
    return (
        (title.strip(), target)
        if bracket and title and role_text.endswith(">")
        else ("", role_text)
    )


def code_name(target: str) -> str:
    return target.rpartition(".")[2] if target[:1] == "~" else target.lstrip("!.")


def menu_path(text: str) -> str:
    return re.sub(r"&(&|(?=\S))", r"\1", text).replace("-->", "→")


def without_domain(directive: str) -> str:
    return re.sub(r"^(?:py|c|cpp|js|std|http):", "", directive)


def is_kept_out(directive: str, argument: str, options: Mapping[str, str]) -> bool:
    """sphinx-design has options such as `class-card`, and puts `sd-` before its classes."""
    given = [value for name, value in options.items() if name.partition("-")[0] == "class"]
    classes = " ".join([argument * (directive in _GIVE_CLASSES), *given])
    return keeps_out(re.sub(r"\bsd-", "", classes))


def why_unread(directive: str) -> str:
    """Empty for one that is not known."""
    generated = "it is generated from source code" if directive.startswith("auto") else ""
    return _REASONS.get(directive, generated)
