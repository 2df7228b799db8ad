"""Whether a message is about a subject that the operator named."""

from collections.abc import Sequence

from rag.models.encoders import Encoders
from rag.text.language import detect_language
from rag.text.sentences import cut_clauses
from rag.text.stopwords import content_words

ALIKE = 0.5
MOST_CLAUSES = 8


def is_about(text: str, subjects: Sequence[str], encoders: Encoders | None) -> bool:
    """It has all the words of a subject, or it or one of its clauses means much the same."""
    words = set(content_words(text))
    if any((own := set(content_words(subject))) and own <= words for subject in subjects):
        return True
    if not (subjects and encoders and words):
        return False
    languages = {detect_language(each): 1.0 for each in (text, *subjects)}
    embedder = encoders.embedder(encoders.embedding_model_for(languages))
    parts = list({text, *cut_clauses(text)[:MOST_CLAUSES]})
    likeness = embedder.embed_passages(parts) @ embedder.embed_passages(subjects).T
    return bool(likeness.max() >= ALIKE)
