"""Whether a message is about a subject that the operator named."""

from collections.abc import Sequence

from rag.models.encoders import ENGLISH_EMBEDDER, Encoders
from rag.routing.classifier import is_latin
from rag.routing.examples import as_compared
from rag.text.sentences import cut_clauses
from rag.text.stopwords import question_terms

ALIKE = 0.55
RELEVANT = -1.0
MOST_CLAUSES = 8


def is_about(text: str, subjects: Sequence[str], encoders: Encoders | None) -> bool:
    """It has all the words of a subject, or means much the same."""
    words = set(question_terms(text))
    if any((own := set(question_terms(subject))) and own <= words for subject in subjects):
        return True
    if not (encoders and words and subjects):
        return False
    if not is_latin(text):
        # The multilingual embedder finds any two short Korean texts about payments alike.
        reranker = encoders.reranker(multilingual=True)
        return any(reranker.score(subject, [text])[0] >= RELEVANT for subject in subjects)
    embed = encoders.embedder(ENGLISH_EMBEDDER).embed_passages
    parts = list({as_compared(part) for part in (text, *cut_clauses(text)[:MOST_CLAUSES])})
    readable = list(filter(is_latin, subjects))
    return bool(readable and (embed(parts) @ embed(readable).T).max() >= ALIKE)
