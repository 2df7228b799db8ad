"""A docutils tree to HTML, with its references resolved."""

import re
from collections import defaultdict, deque
from html import escape
from typing import Any

from docutils import nodes

from ingestion.formats.icons import icon_text
from ingestion.formats.looks import NOT_FOR_EVERYONE, keeps_out
from ingestion.formats.rst.parser import Heading
from ingestion.formats.sphinx import vocabulary
from ingestion.formats.sphinx.project import Project
from ingestion.formats.typesetting import LIST_TYPES, Sheet, element, footnote, label, listing

_TAGS = {
    "paragraph": "p", "emphasis": "em", "strong": "strong", "literal": "code", "bullet_list": "ul",
    "list_item": "li", "definition": "div", "description": "div", "field_body": "div",
    "line_block": "p", "attribution": "p", "table": "table", "thead": "thead", "tbody": "tbody",
    "row": "tr",
}  # fmt: skip
_LABELS = ("rubric", "term", "field_name")
_UNSEEN = ("comment", "substitution_definition", "label")


class Writer:
    def __init__(self, document: Any, project: Project, sheet: Sheet) -> None:
        self._document, self._project, self._sheet = document, project, sheet
        self._open: set[int] = set()
        self._targets: dict[str, Any] = {}
        self._notes: dict[object, deque[Any]] = defaultdict(deque)
        self._anonymous: deque[Any] = deque()
        self._values: dict[str, Any] = {}
        self._inlined: set[int] = set()
        waiting: list[str] = []
        for node in document.findall(nodes.Element):
            names = node["names"] + node["dupnames"]
            if isinstance(node, nodes.substitution_definition):
                self._values |= {name.lower(): node for name in names}
            elif isinstance(node, nodes.footnote):
                self._notes[names[0] if names else node.get("auto")].append(node)
            elif isinstance(node, nodes.target) and node.get("anonymous"):
                self._anonymous.append(node)
            elif isinstance(node, nodes.target) and not (node.get("refuri") or node.get("refname")):
                waiting += names
                continue
            if isinstance(node, Heading):
                self._targets.setdefault(nodes.fully_normalize_name(node.astext()), node)
            elif isinstance(node, nodes.target):
                self._targets |= dict.fromkeys(names, node)
            self._targets |= dict.fromkeys(waiting, node)
            waiting = []

    def page(self) -> str:
        markup = self._inside(self._document)
        notes = self._document.findall(nodes.footnote)
        return markup + "".join(self._inside(n) for n in notes if id(n) not in self._inlined)

    def _inside(self, node: Any) -> str:
        parts, hides_next, hidden_level = [], False, 0
        for child in node.children:
            markup = self._html(child)  # Even if hidden: it uses up its footnotes and targets.
            if isinstance(child, Heading) and not 0 < hidden_level < child["level"]:
                hidden_level = child["level"] * hides_next  # A heading's class is its section's.
            if not (hides_next or hidden_level):
                parts.append(markup)
            elif isinstance(child, nodes.Element):
                self._inlined.update(map(id, child.findall(nodes.footnote)))
            is_mark = isinstance(child, nodes.comment) and bool(child.get("hides_next"))
            hides_next = is_mark or (hides_next and not markup)
        return "".join(parts)

    def _html(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return escape(node.astext().replace("\n", " "))
        match kind := node.tagname:
            case _ if kind in _UNSEEN or kind == "footnote":
                return ""
            case _ if kind in _LABELS:
                return label(self._inside(node))
            case "system_message":
                if node["level"] > 2:
                    problem = node.children[0].astext().partition("\n")[0]
                    for source in node.children[1:]:
                        self._sheet.leave_out(source.astext()[:40], f"faulty markup: {problem}")
                return ""
            case "Heading":
                anchor = nodes.make_id(node.astext())
                return element(f"h{min(node['level'], 6)}", self._inside(node), id=anchor)
            case "Role":
                return self._role(node["name"], str(node.children[0]) if node.children else "")
            case "literal_block" | "doctest_block":
                if all(isinstance(child, nodes.Text) for child in node.children):
                    return listing(node.astext(), node.get("language", ""))
                parts = (
                    escape(c.astext()) if isinstance(c, nodes.Text) else self._html(c) for c in node
                )
                return element("pre", "".join(parts))
            case "enumerated_list":
                kind = LIST_TYPES.get(node["enumtype"], "")
                return element("ol", self._inside(node), start=node.get("start"), type=kind)
            case "entry":
                spans = {f"{s}span": node.get(f"more{s}s", 0) + 1 for s in ("row", "col")}
                tag = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
                return element(tag, self._inside(node), **spans)
            case "line":
                return f"{self._inside(node)}<br>"
            case "classifier":
                return f" ({self._inside(node)})"
            case "option_group":
                return label(element("code", escape(node.astext())))
            case "citation":
                return label(escape(f"[{node[0].astext()}]")) + self._inside(node)
            case "citation_reference":
                return escape(f"[{node.astext()}]")
            case "image":
                if isinstance(node.parent, nodes.substitution_definition):
                    name = "".join(node.parent["names"])
                    return escape(node["alt"] or icon_text(name) or name)
                return element("img", "", src=node["uri"], alt=node["alt"])
            case "reference":
                target = (
                    self._anonymous.popleft() if node.get("anonymous") and self._anonymous else node
                )
                return element("a", self._inside(node), href=self._address(target))
            case "footnote_reference":
                return self._footnote(node)
            case "substitution_reference":
                return self._substitution(node["refname"])
        return element(_TAGS.get(kind, ""), self._inside(node))

    def _expand(self, node: Any) -> str:
        if id(node) in self._open:
            return ""
        self._open.add(id(node))
        markup = self._sheet.copy(self._inside(node))
        self._open.remove(id(node))
        return markup

    def _substitution(self, name: str) -> str:
        if (value := self._values.get(name.lower())) is not None:
            return self._expand(value)
        if name in ("version", "release") and (known := self._project.setting(name, "")):
            return escape(self._sheet.copy(known))
        if name.startswith(":"):
            import emoji  # Its table takes a while to load.

            return escape(emoji.emojize(name, language="alias"))
        self._sheet.leave_out(f"|{name}|", "its value is not in the source")
        return "…"

    def _footnote(self, mark: Any) -> str:
        notes = self._notes[mark.get("refname") or mark.get("auto")]
        if not notes:
            return ""
        note = notes[0] if mark.get("refname") else notes.popleft()
        self._inlined.add(id(note))
        return footnote(re.sub("</?p>", " ", self._expand(note)))

    def _address(self, target: Any) -> str:
        for _ in range(10):  # Targets may name each other in a ring.
            if target is None or not target.get("refname"):
                break
            target = self._targets.get(target["refname"])
        if isinstance(target, Heading):
            return f"#{nodes.make_id(target.astext())}"
        return "" if target is None else self._sheet.copy(target.get("refuri", ""))

    def _role(self, role: str, source: str) -> str:
        text = " ".join(nodes.unescape(source).split())
        role = role or self._project.setting("default_role", "") or "title"
        if role in ("guilabel", "menuselection"):
            text = vocabulary.menu_path(text)
        if role in vocabulary.ROLE_TAGS:
            written = nodes.unescape(source, True) if role in ("math", "code") else text
            return element(vocabulary.ROLE_TAGS[role], escape(written))
        if role.startswith(vocabulary.ICON_ROLES):
            return icon_text(text.partition(";")[0])
        if keeps_out(role):
            return self._sheet.leave_out(f"role {role}", NOT_FOR_EVERYONE)
        if role.startswith("raw"):
            return self._sheet.leave_out(f"role {role}", "raw output is not read")
        title, target = vocabulary.title_and_target(text)
        if vocabulary.NAMES_CODE.fullmatch(role):
            return element("code", escape(title or vocabulary.code_name(target)))
        address, name = self._reference(role.removeprefix("std:"), target)
        return element("a", escape(title or self._sheet.copy(name)), href=self._sheet.copy(address))

    def _reference(self, role: str, target: str) -> tuple[str, str]:
        """Where it leads, and what it reads as if it has no title of its own."""
        project, sheet = self._project, self._sheet
        match project.setting("extlinks", {role: None}).get(role) or vocabulary.STANDARDS.get(role):
            case (str(address), caption):
                address = address.replace("%s", target.zfill(4 * (role == "pep")), 1)
                return address, str(caption).replace("%s", target, 1) if caption else address
        if role == "doc" and ":" not in target:
            path = project.path(f"{target}.rst", sheet.files.page)
            if not project.excludes(path):
                return sheet.link_to(path), _plain(project.title(path)) or target
        if role in ("ref", "numref", "any"):
            if (node := self._targets.get(nodes.fully_normalize_name(target))) is not None:
                title = node.astext() if isinstance(node, Heading) else target
                return self._address(node) or f"#{nodes.make_id(target)}", title
            if found := project.label(target):
                return sheet.link_to(found[0], nodes.make_id(found[1])), _plain(found[2]) or target
        return "", target


def _plain(title: str) -> str:
    return re.sub(r":[\w:-]{1,30}:`|`", "", title)
