"""What a Sphinx project's other files say. Its conf.py is parsed, never run."""

import ast
import posixpath
import re
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, TypeVar

from docutils.nodes import fully_normalize_name

from ingestion.formats.files import Files, folders_above

T = TypeVar("T")

MAX_PAGES_SEARCHED = 300
_TITLE = r"(?:(?:[!-/:-@\[-`{-~]{3,}\n)? *(\S.*)\n[!-/:-@\[-`{-~]{3,} *$)"
_HEADING = re.compile(f"^{_TITLE}", re.M)
_LABEL = re.compile(rf"^\.\. _([^:\n]+): *$(?=(?:\n(?:\.\. _.*)?){{1,12}}+{_TITLE}|)", re.M)
_TOCTREE = re.compile(r"^ *\.\. toctree::.*((?:\n(?: .*)?$)*)", re.M)
_NOT_PYTHON = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


class Project:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.root = ""
        self._settings: dict[str, Any] = {}
        for folder in folders_above(files.page):
            if (text := files.text(posixpath.join(folder, "conf.py"))) is not None:
                self.root, self._settings = folder, _settings(text)
                break
        self._labels: dict[str, tuple[str, str, str]] = {}
        self._unsearched = self._pages()

    def setting(self, name: str, default: T) -> T:
        value = self._settings.get(name)
        return value if isinstance(value, type(default)) else default

    def excludes(self, path: str) -> bool:
        path = path.removeprefix(self.root).lstrip("/")
        patterns: list[object] = self.setting("exclude_patterns", [])
        return any(
            fnmatchcase(name, pattern)
            and ("**" in pattern or name.count("/") == pattern.count("/"))
            for pattern in (str(pattern).rstrip("/") for pattern in patterns)
            for name in (path, *folders_above(path)[:-1])
        )

    def path(self, name: str, page: str) -> str:
        """The file that `page` means by a name."""
        folder = self.root if name.startswith("/") else posixpath.dirname(page)
        return posixpath.normpath(posixpath.join(folder, name.lstrip("/")))

    def title(self, path: str) -> str:
        heading = _HEADING.search(self._text(path))
        return heading[1] if heading else ""

    def label(self, name: str) -> tuple[str, str, str] | None:
        """A label's file, name and title, searched for along the tables of contents."""
        page, colon, title = name.partition(":")
        if colon and self._text(path := self.path(f"/{page}.rst", "")):
            titles = {fully_normalize_name(t): t for t in _HEADING.findall(self._text(path))}
            return path, title, titles.get(fully_normalize_name(title), title)
        name = fully_normalize_name(name)
        while name not in self._labels and (path := next(self._unsearched, "")):
            for label, title in _LABEL.findall(self._text(path)):
                self._labels[fully_normalize_name(label)] = (path, label, title)
        return self._labels.get(name)

    def _text(self, path: str) -> str:
        return "" if self.excludes(path) else self._files.text(path) or ""

    def _pages(self) -> Iterator[str]:
        first = self.setting("root_doc", self.setting("master_doc", "index"))
        waiting = deque([self.path(f"/{first}.rst", "")])
        seen = set(waiting)
        while waiting:
            yield (page := waiting.popleft())
            for line in "".join(_TOCTREE.findall(self._text(page))).split("\n"):
                name = line.strip().rstrip(">").rpartition("<")[2].removesuffix(".rst")
                path = self.path(f"{name}.rst", page)
                if name and ":" not in name and path not in seen and len(seen) < MAX_PAGES_SEARCHED:
                    seen.add(path)
                    waiting.append(path)


def holds_for_html(condition: str) -> bool:
    """An `only` condition, in an HTML build that was given no tags."""

    def holds(node: ast.expr) -> bool:
        match node:
            case ast.Name(name):
                return name in ("html", "format_html", "builder_html")
            case ast.UnaryOp(ast.Not(), operand):
                return not holds(operand)
            case ast.BoolOp(operator, operands):
                return (all if isinstance(operator, ast.And) else any)(map(holds, operands))
        raise ValueError(condition)

    try:
        return holds(ast.parse(condition, mode="eval").body)
    except _NOT_PYTHON:
        return False


@lru_cache(maxsize=4)
def _settings(source: str) -> dict[str, Any]:
    """The literal values. What is added to a list counts even under a condition."""
    settings: dict[str, Any] = {}
    with suppress(*_NOT_PYTHON), warnings.catch_warnings(action="ignore"):
        module = ast.parse(source)
        for statement in ast.walk(module):
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ) if statement.col_offset == 0 or name == "exclude_patterns":
                    pass
                case ast.AugAssign(ast.Name(name), ast.Add(), value) | ast.Call(
                    ast.Attribute(ast.Name(name), "append" | "extend"), [value]
                ) if name == "exclude_patterns":
                    pass
                case _:
                    continue
            if name == "exclude_patterns":
                texts = (n.value for n in ast.walk(value) if isinstance(n, ast.Constant))
                settings.setdefault(name, []).extend(texts)
            else:
                settings[name] = None
                with suppress(*_NOT_PYTHON):
                    settings[name] = ast.literal_eval(value)
    return settings
