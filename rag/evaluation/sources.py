"""Finds the documents that a question file names by id, title, address or file name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from rag.evaluation.questions import Case
from rag.index.generation import Entry
from rag.text.markdown import one_line

_ENDING = re.compile(r"(?:/index)?\.(?:mdx?|markdown|html?|txt|pdf|docx)$")


class Names:
    def __init__(self, documents: Iterable[Entry]) -> None:
        self._ids: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for document in documents:
            self._ids.add(document.id)
            paths = {_path(document.id), _path(document.url)} - {""}
            for name in paths | {_words(document.title)}:
                self._by_name[name].append(document.id)
            for path in paths:
                self._by_last_part[path.rpartition("/")[2]].append(document.id)

    def ids_of(self, name: str) -> list[str]:
        """Empty when it names no document. A cell may list several, with commas between."""
        if found := self._find(name):
            return found
        listed = [self._find(part.strip()) for part in name.split(",")]
        return [doc_id for found in listed for doc_id in found] if all(listed) else []

    def _find(self, name: str) -> list[str]:
        if name in self._ids:
            return [name]
        parts = _path(name).split("/")
        # An address or a path from elsewhere ends with the document's path in its source.
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        for candidate in (_words(name), *endings):
            if candidate and candidate in self._by_name:
                return self._by_name[candidate]
        return self._by_last_part.get(parts[0], []) if len(parts) == 1 else []


def with_document_ids(
    cases: Sequence[Case], documents: Iterable[Entry]
) -> tuple[list[Case], list[str]]:
    """The cases, and the names that fit no document. Those stay, so no reply can match them."""
    names = Names(documents)
    found = {name: names.ids_of(name) for case in cases for name in case.gold_docs}

    def ids(case: Case) -> tuple[str, ...]:
        return tuple(dict.fromkeys(i for name in case.gold_docs for i in found[name] or [name]))

    unknown = [name for name, doc_ids in found.items() if not doc_ids]
    return [replace(case, gold_docs=ids(case)) for case in cases], unknown


def _words(title: str) -> str:
    return one_line(title.casefold())


def _path(name: str) -> str:
    path = unquote(name.partition("#")[0]).casefold().replace("\\", "/")
    path = re.sub(r"^https?://(?:www\.)?|[?&]utm_.*", "", path).strip("/ ")
    return _ENDING.sub("", path)
