"""Tells what the asker has already been shown from what would be new to them."""

from collections.abc import Sequence
from itertools import pairwise

from rag.exchange import Question
from rag.passage import Passage
from rag.text.markdown import plain
from rag.text.stopwords import content_terms

SAME_TERMS = 0.8
QUOTED_PAIRS = 20
"""So many pairs of neighbouring terms in common come only from a quotation."""


class Shown:
    """Empty unless the asker pushes back: a follow-up may well rest on the same passage."""

    def __init__(self, question: Question) -> None:
        answers = [turn.text for turn in question.history if turn.role == "assistant"]
        pushes_back = question.act == "pushes_back"
        self._digests = set(shown_digests(question) if pushes_back else ())
        said = [content_terms(plain(text)) for text in (answers if pushes_back else ())]
        self._answers = [(set(terms), set(pairwise(terms))) for terms in said]

    def holds(self, passage: Passage) -> bool:
        """The words count too: the same may stand in another article or an approved answer."""
        return passage.digest in self._digests or self.says(passage.text)

    def says(self, text: str) -> bool:
        if not self._answers or not (terms := content_terms(plain(text))):
            return False
        own, own_pairs = set(terms), set(pairwise(terms))
        return any(
            len(own & said) >= SAME_TERMS * len(own) or len(own_pairs & pairs) >= QUOTED_PAIRS
            for said, pairs in self._answers
        )


def shown_digests(question: Question) -> Sequence[str]:
    return list(question.memory.get("case", {}).get("shown", ()))
