"""Notices a new subject in a message that is worded like a follow-up."""

from rag.index.reader import IndexView
from rag.search.query import Query
from rag.text.stopwords import content_terms, question_terms

NEARLY_AS_GOOD = 0.7
CONNECTED = 0.3


def changes_topic(query: Query, view: IndexView) -> bool:
    """True for "what about the warranty?" in a thread on passwords.

    The message names an article, and nothing that matches it has much to do with the thread.
    """
    own = set(question_terms(query.text))
    if not query.follows_up or query.points_back or not own:
        return False
    matches = view.keyword_scores(dict.fromkeys(own, 1))
    if not matches.any():
        return False
    (best,) = view.passages([int(matches.argmax())])
    if 2 * len(own.intersection(content_terms(best.title))) < len(own):
        return False
    earlier = set(question_terms(" ".join(query.earlier))) - own
    thread = view.keyword_scores(dict.fromkeys(earlier, 1))
    return bool(thread[matches >= NEARLY_AS_GOOD * matches.max()].max() < CONNECTED * thread.max())
