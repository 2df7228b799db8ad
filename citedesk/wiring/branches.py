"""Builds the optional subgraphs. Each is imported only once it is configured or asked for."""

import logging
import time
from typing import TYPE_CHECKING

from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders
from citedesk.wiring.tools import build_tools_branch
from rag.branches import Branches, OnDemand, Replier
from rag.errors import UsageError
from rag.exchange import Question
from rag.quiz.request import is_quiz_turn

if TYPE_CHECKING:
    from rag.drafts.writer import Writer
    from rag.index.reader import IndexReader
    from rag.models.encoders import Embedder
    from rag.search.results import Searcher

logger = logging.getLogger(__name__)


def build_branches(
    settings: Settings, searcher: "Searcher", index: "IndexReader", writer: "Writer | None" = None
) -> Branches:
    """Raises UsageError for a bad places file, tool or outside setting."""
    if "web" in settings.outside and not (settings.tavily_api_key or settings.searxng_url):
        raise UsageError("CITEDESK_OUTSIDE has web, which needs TAVILY_API_KEY or SEARXNG_URL.")
    if "direct" in settings.outside and not settings.model:
        logger.warning("CITEDESK_OUTSIDE has direct, which does nothing without CITEDESK_MODEL.")

    def embedder() -> "Embedder":
        return build_encoders(settings).embedder(index.view().embedding_model)

    def quiz() -> Replier:
        from rag.quiz.branch import QuizBranch
        from rag.quiz.interviewer import Interviewer

        interviewer = Interviewer(writer.model, writer) if writer else None
        return QuizBranch(searcher, embedder, interviewer, settings.quiz_rounds)

    def outside() -> Replier:
        from citedesk.wiring.outside import build_outside_branch

        return build_outside_branch(settings, searcher, writer)

    def goes_outside(question: Question) -> bool:
        return bool(settings.outside if question.outside is None else question.outside)

    return Branches(
        quiz=OnDemand(lambda question: is_quiz_turn(question, time.time()), quiz),
        tools=build_tools_branch(settings, writer),
        outside=OnDemand(goes_outside, outside),
    )
