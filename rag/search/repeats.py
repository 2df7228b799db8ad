"""Tells what the asker has already been shown from what would be new to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from rag.exchange import Question, Reply
from rag.passage import Passage
from rag.search.results import Excerpt
from rag.text.language import detect_language
from rag.text.markdown import plain
from rag.text.stopwords import content_terms, question_terms

SAME_TERMS = 0.8
QUOTED_PAIRS = 20
"""So many pairs of neighbouring terms in common come only from a quotation."""
SURE_BESIDE_A_DETAIL = 0.9
"""The judge takes a detail for scene-setting, and makes allowances for that."""


@dataclass(frozen=True, slots=True)
class Case:
    """How far one question has come. It travels in the memory, and holds nobody's words."""

    shown: tuple[str, ...] = ()
    """The digests of the passages that were cited."""
    rounds: int = 0
    """How often the asker has come back for a better answer."""
    language: str = ""
    """Of the passage that was cited last. One in another language is likely its translation."""
    offered: bool = False
    """The bot has offered a person, and the asker has not yet said yes, no or anything else."""

    @classmethod
    def of(cls, question: Question) -> "Case":
        return cls.in_memory(question.memory)

    @classmethod
    def in_memory(cls, memory: Mapping[str, Any]) -> "Case":
        noted = memory.get("case", {})
        shown, rounds = tuple(noted.get("shown", ())), noted.get("rounds", 0)
        return cls(shown, rounds, noted.get("language", ""), noted.get("offered", False))

    def noted_in(self, reply: Reply) -> Reply:
        noted = {"shown": list(dict.fromkeys(self.shown)), "rounds": self.rounds}
        languages = [detect_language(cited.passage.text) for cited in reply.citations]
        noted["language"] = next(iter(languages), self.language)
        noted["offered"] = self.offered
        return replace(reply, memory={**reply.memory, "case": noted})


class Shown:
    """Empty unless the asker pushes back: a follow-up may well rest on the same passage."""

    def __init__(self, question: Question) -> None:
        answers = [turn.text for turn in question.history if turn.role == "assistant"]
        pushes_back = question.act == "pushes_back"
        case = Case.of(question) if pushes_back else Case()
        self._digests, self._language = set(case.shown), case.language
        said = [content_terms(plain(text)) for text in (answers if pushes_back else ())]
        self._answers = [(set(terms), set(pairwise(terms))) for terms in said]

    def holds(self, passage: Passage) -> bool:
        """The words count too: the same may stand in another article or an approved answer."""
        if self._language and detect_language(passage.text, self._language) != self._language:
            return True
        return passage.digest in self._digests or self.says(passage.text)

    def says(self, text: str) -> bool:
        if not self._answers or not (terms := content_terms(plain(text))):
            return False
        own, own_pairs = set(terms), set(pairwise(terms))
        return any(
            len(own & said) >= SAME_TERMS * len(own) or len(own_pairs & pairs) >= QUOTED_PAIRS
            for said, pairs in self._answers
        )


def was_said(text: str, question: Question) -> bool:
    """Whether one of the bot's earlier replies holds all that this text has to say."""
    terms = set(content_terms(plain(text)))
    answers = (turn.text for turn in question.history if turn.role == "assistant")
    return bool(terms) and any(terms.issubset(content_terms(plain(said))) for said in answers)


def asks_about_another_part(text: str, question: Question) -> bool:
    """The question has new words, and the text has them all: the next row of a price table."""
    earlier = " ".join(turn.text for turn in question.history if turn.role == "user")
    new = set(question_terms(question.text)).difference(question_terms(earlier))
    return bool(new) and new.issubset(content_terms(plain(text)))


def as_next_attempt(excerpt: Excerpt, question: Question) -> Excerpt:
    """With the best passages gone, what is left is often only on the same subject.

    So it is quoted only if the judge is sure or it has a word of an added detail.
    """
    asked = (turn.text for turn in question.history if turn.text)
    details = question.text.removeprefix(next(filter(question.text.startswith, asked), ""))
    words = (text for passage, quote in excerpt.parts for text in (*passage.headings, plain(quote)))
    quoted = content_terms(" ".join(words))
    on_detail = set(question_terms(details)).intersection(quoted)
    sure = excerpt.sure and (not details or excerpt.confidence >= SURE_BESIDE_A_DETAIL)
    answers = sure or (excerpt.answers and bool(on_detail))
    return replace(excerpt, answers=answers)
