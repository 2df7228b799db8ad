"""docutils' parser alone: none of its directives, roles, transforms or configuration files."""

from typing import Any, ClassVar

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList, string2lines

from ingestion.formats.typesetting import MAX_PARAGRAPH_CHARACTERS, TOO_LONG

MAX_WORD_CHARACTERS = 1000
_BODY: Any = states.Body
_DIRECTIVE = next(found for read, found in _BODY.explicit.constructs if read is _BODY.directive)


class Role(nodes.Inline, nodes.TextElement):
    """Interpreted text, with its role as `name`."""


class Heading(nodes.TextElement):
    """Sections are flat, so that an include may open one that the page goes on with."""


class _State:
    """Mixed into each of docutils' states."""

    nested_sm_cache: ClassVar[list[Any]] = []

    def __init__(self: Any, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def explicit_construct(self: Any, match: Any) -> Any:
        # docutils finds its own `directive` in a table, where overriding does not reach.
        found = _DIRECTIVE.match(match.string)
        return self.directive(found) if found else _BODY.explicit_construct(self, match)

    def directive(self: Any, match: Any, **_: Any) -> tuple[list[nodes.Node], bool]:
        block, _indent, _offset, ends_blank = self.state_machine.get_first_known_indented(
            match.end(), strip_top=False
        )
        return self.document.settings.run(self, match[1].lower(), list(block)), ends_blank

    def section(self: Any, title: str, _source: str, style: Any, line: int, _: Any) -> None:
        styles = self.document.settings.heading_styles
        level = styles.setdefault(style, len(styles) + 1)
        self.parent.append(Heading(title, "", *self.inline_text(title, line)[0], level=level))

    def inline_text(self: Any, text: str, line: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
        # docutils takes time by the square of a paragraph's length, and of a word's.
        if len(text) > MAX_PARAGRAPH_CHARACTERS:
            self.document.settings.leave_out(f"paragraph {text[:40]}…", TOO_LONG)
            return [], []
        if any(len(word) > MAX_WORD_CHARACTERS for word in text.split()):
            reason = f"over {MAX_WORD_CHARACTERS:,} characters without a space"
            self.document.settings.leave_out(f"paragraph {text[:40]}…", reason)
            return [], []
        return self.inliner.parse(text, line, self.memo, self.parent)[0], []


_STATES = [type(state.__name__, (_State, state), {}) for state in states.state_classes]


def parse(text: str, **settings: Any) -> nodes.document:
    """`run` gives a directive's nodes, and `leave_out` notes a part with its reason."""
    values = frontend.get_default_settings(Parser)
    vars(values).update(settings, report_level=5, halt_level=5, heading_styles={})
    values.file_insertion_enabled = values.raw_enabled = False
    document = utils.new_document("", values)
    inliner: Any = states.Inliner()
    inliner.interpreted = lambda raw, text, role, _: ([Role(raw, text, name=role.lower())], [])
    machine: Any = states.RSTStateMachine(_STATES, "Body")
    machine.run(string2lines(text, convert_whitespace=True), document, inliner=inliner)
    return document


def parse_within(state: Any, lines: list[str]) -> nodes.container:
    body = nodes.container()
    state.nested_parse(StringList(lines, ""), 0, body, match_titles=True)
    return body
