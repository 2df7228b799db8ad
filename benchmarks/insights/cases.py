"""Pairs an answer with an edit of its article, one article for each pair."""

import random
import re
from dataclasses import dataclass
from itertools import cycle

from benchmarks.insights import edits
from ingestion.chunking import split
from ingestion.formats.content import links_from
from ingestion.formats.markdown import read_markdown
from ingestion.sources.base import Document
from rag.exchange import Citation, Reply
from rag.passage import Passage
from rag.quotation import quotation

SOURCE = "docs"
BASE_URL = "https://help.example.com/"
SECTION = re.compile(r"^## .*\n(?:(?!## ).*\n)+", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    kind: str
    changes_a_fact: bool
    doc_id: str
    before: str
    after: dict
    """The files that replace it."""
    passage: Passage
    words: str
    """The part of the passage that the edit touches."""

    def reply(self, style):
        """0 quotes the passage, 1 only the touched part, and 2 retells that part."""
        if style == 2 and "```" not in self.passage.text:
            retold = re.sub(r"\b(?:[Tt]he|an?|your|that) ", "", self.words)
            text, cited = f"{retold} [1]", (Citation(1, self.passage, self.words),)
        else:
            whole = (style != 1 and not self.kind.startswith("other")) or "```" in self.passage.text
            text, cited = quotation([(self.passage, self.passage.text if whole else self.words)])
        return Reply("document", "answered", text, tuple(cited))


def passages_of(doc_id, text):
    content = read_markdown(text, links_from(BASE_URL + doc_id))
    return split(SOURCE, Document(doc_id, content.title, content.text, BASE_URL + doc_id))


def _touched(doc_id, before, after):
    """The first passage with a line that the edit changed, and that line."""
    kept = {line for passage in passages_of(doc_id, after) for line in passage.text.splitlines()}
    for passage in passages_of(doc_id, before):
        for line in passage.text.splitlines():
            if line.strip() and line not in kept:
                return passage, line
    return None


def _in_a_line(edit, backwards=False):
    def apply(doc_id, text, rng):
        prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL).splitlines()
        lines = [line for line in prose if len(line) > 40 and not re.match(r"\s*[#<]", line)]
        for line in rng.sample(lines, len(lines)):
            if text.count(line) == 1 and (new := edit(line, rng)) and new != line:
                before, after = (text, text.replace(line, new))[:: -1 if backwards else 1]
                if touched := _touched(doc_id, before, after):
                    return before, {doc_id: after}, *touched
        return None

    return apply


def _in_a_section(rearrange):
    def apply(doc_id, text, rng):
        sections = SECTION.findall(text)
        if len(sections) < 2:
            return None
        section = rng.choice(sections[:-1])
        rest = text.replace(section, "")
        touched = _touched(doc_id, text, rest)
        if not touched or len(touched[1]) < 60 or "](" in touched[1]:
            return None
        return text, rearrange(doc_id, text, section, rest), *touched

    return apply


def _renamed_with_a_new_number(doc_id, text, rng):
    if found := _in_a_line(edits.FACT_CHANGING["number"])(doc_id, text, rng):
        return found[0], {f"moved/{doc_id}": found[1][doc_id]}, *found[2:]
    return None


def _other_number(doc_id, text, rng):
    """A fact changes in the cited passage, but in a line that the answer did not use."""
    found = _in_a_line(edits.FACT_CHANGING["number"])(doc_id, text, rng)
    if not found or "```" in found[2].text:
        return None
    others = [line for line in found[2].text.splitlines() if len(line) > 60 and line != found[3]]
    return (*found[:3], rng.choice(others)) if others else None


FACT_CHANGING = {name: _in_a_line(edit) for name, edit in edits.FACT_CHANGING.items()} | {
    "deleted section": _in_a_section(lambda id_, text, section, rest: {id_: rest}),
    "deleted file": _in_a_section(lambda id_, text, section, rest: {}),
    "renamed file, new number": _renamed_with_a_new_number,
}
HARMLESS = {
    name: _in_a_line(edit, backwards=name == "fixed typo") for name, edit in edits.HARMLESS.items()
} | {
    "moved section": _in_a_section(lambda id_, text, section, rest: {id_: f"{rest}\n\n{section}"}),
    "section in a new file": _in_a_section(
        lambda id_, text, section, rest: {id_: rest, f"new/{id_}": f"# More\n\n{section}"}
    ),
    "renamed heading": _in_a_section(
        lambda id_, text, section, rest: {id_: text.replace(section, f"## Guide:{section[2:]}")}
    ),
    "renamed file": _in_a_section(lambda id_, text, section, rest: {f"moved/{id_}": text}),
    "other fact changed": _other_number,
}


def make_cases(articles, seed, each=50):
    """The kinds take turns; one that fits no remaining article misses its turn."""
    rng, cases = random.Random(seed), []
    free = rng.sample(sorted(articles), len(articles))
    turns = {True: cycle(FACT_CHANGING.items()), False: cycle(HARMLESS.items())}
    for _ in range(20 * each):
        changes_a_fact = len(cases) % 2 == 0
        kind, apply = next(turns[changes_a_fact])
        for doc_id in free:
            if found := apply(doc_id, articles[doc_id], rng):
                cases.append(Case(kind, changes_a_fact, doc_id, *found))
                free.remove(doc_id)
                break
        if len(cases) == 2 * each:
            return cases
    raise SystemExit(f"Only {len(cases)} of {2 * each} edits fit these articles.")
