"""The articles that a notice suggests."""

from collections.abc import Sequence

from rag.passage import Passage
from rag.search.ranking import Ranked

MOST_RELATED = 3
SIMILAR = 0.4
RELEVANT = -3.0


def related_articles(ranked: Sequence[Ranked]) -> tuple[Passage, ...]:
    """The best passage of each."""
    close = [
        each.candidate
        for each in ranked
        if each.candidate.similarity >= SIMILAR or each.relevance >= RELEVANT
    ]
    articles: dict[tuple[str, str], Passage] = {}
    for candidate in close:
        if not candidate.approved:
            passage = candidate.passage
            articles.setdefault((passage.source, passage.doc_id), passage)
    return tuple(articles.values())[:MOST_RELATED]
