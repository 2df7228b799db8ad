"""Cutting a document into passages: by section, with tables, lists and code kept whole."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ingestion.blocks import is_label, units, whole_blocks
from ingestion.formats.markdown import split_heading
from ingestion.sources.base import Document
from rag.passage import Passage
from rag.text.markdown import Block
from rag.text.packing import pack

CHUNKER_VERSION = 3
"""Raise it when the cuts change, so that the next sync cuts every document again."""

TARGET_CHARACTERS = 1000
"""A table, list or code block up to twice this size is never cut."""
MAX_HEADING_CHARACTERS = 300


@dataclass(slots=True)
class _Section:
    headings: tuple[str, ...] = ()
    anchor: str = ""
    blocks: list[Block] = field(default_factory=list)


def split(source_name: str, document: Document) -> list[Passage]:
    passages: list[Passage] = []
    for section in _sections(document):
        url = document.url
        if url and section.anchor:
            url = f"{url.partition('#')[0]}#{section.anchor}"
        # The blank line before a passage's last block does not count towards its size.
        for text in pack(units(section.blocks, TARGET_CHARACTERS), "\n\n", TARGET_CHARACTERS + 2):
            passages.append(
                Passage(
                    source_name,
                    document.id,
                    document.title,
                    text,
                    section.headings,
                    url,
                    len(passages),
                )
            )
    return passages


def _sections(document: Document) -> list[_Section]:
    sections = [_Section()]
    above: list[tuple[int, _Section]] = [(0, sections[0])]
    slugs: Counter[str] = Counter()
    labels: list[Block] = []
    for at, block in enumerate(whole_blocks(document.text)):
        if block.kind != "heading":
            sections[-1].blocks += [*labels, block]
            labels = []
            continue
        marks, *heading = block.text.split(maxsplit=1)
        words, anchor = split_heading("".join(heading))
        if not words or (at == 0 and words.casefold() == document.title.casefold()):
            continue
        while above[-1][0] >= len(marks):
            above.pop()
        parent = above[-1][1]
        # An empty `{#}` says that the published heading cannot be linked to.
        anchor = _slug(words, slugs) if anchor is None else anchor or parent.anchor
        # A tab that opens with a heading has its label above that.
        earlier = sections[-1].blocks
        if earlier and is_label(earlier[-1].text):
            labels = [earlier.pop()]
        sections.append(_Section((*parent.headings, words[:MAX_HEADING_CHARACTERS]), anchor))
        above.append((len(marks), sections[-1]))
    sections[-1].blocks += labels
    return sections


def _slug(words: str, used: Counter[str]) -> str:
    """The anchor that GitHub and Docusaurus give a heading."""
    slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
    used[slug] += 1
    return slug if used[slug] == 1 else f"{slug}-{used[slug] - 1}"
