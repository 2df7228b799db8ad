"""Finds the stretch of a passage that bears most on the question."""

from collections.abc import Sequence

from rag.passage import Passage
from rag.search.keywords import Keywords, sentences
from rag.text.markdown import plain
from rag.text.terms import terms

GIST_CHARACTERS = 420
HEADING_CHARACTERS = 200
IN_HEADING = 0.3
"""A term that the heading has already says little about where in the text to look."""
REPEATED = 0.1


def weights_within(passage: Passage, keywords: Keywords) -> dict[str, float]:
    heading = set(terms(passage.heading_path))
    return {t: w * (IN_HEADING if t in heading else 1) for t, w in keywords.weights.items()}


def best_run(
    pieces: Sequence[str], passage: Passage, keywords: Keywords, room: int
) -> tuple[int, int]:
    """The start and end of the best run of pieces that fits; a single piece may be larger."""
    weights = weights_within(passage, keywords)
    matches = [weights.keys() & terms(piece) for piece in pieces]
    best, best_score = (0, 0), -1.0
    for start in range(len(pieces)):
        end, length = start + 1, len(pieces[start])
        while end < len(pieces) and (length := length + len(pieces[end])) <= room:
            end += 1
        found = [term for match in matches[start:end] for term in match]
        score = sum(weights[t] for t in set(found)) + REPEATED * sum(weights[t] for t in found)
        if score > best_score + 1e-9:
            best, best_score = (start, end), score
    return best


def gist(passage: Passage, keywords: Keywords) -> str:
    """What the reranker reads. It ranks as well from this as from the whole, in half the time."""
    text = plain(passage.text)
    if len(text) > GIST_CHARACTERS:
        pieces = [f"{words} " for words in map(plain, sentences(passage)) if words]
        start, end = best_run(pieces, passage, keywords, GIST_CHARACTERS)
        text = "".join(pieces[start:end])
    return f"{passage.heading_path[-HEADING_CHARACTERS:]}\n{text}"
