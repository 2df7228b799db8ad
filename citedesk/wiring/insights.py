"""Plugs the insights into the sync and the desk. Light to import."""

import asyncio
import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import TYPE_CHECKING, get_args

from citedesk.settings import Settings
from citedesk.settings.insights import Weekday
from citedesk.wiring.index import open_index, open_store
from citedesk.wiring.ledger import has_ledger, open_ledger
from citedesk.wiring.search import build_encoders, build_searcher
from rag.errors import CitedeskError, UsageError
from rag.exchange import Answerer, Question
from rag.index.reader import IndexReader
from rag.search.results import ApprovedAnswers

if TYPE_CHECKING:
    from bots.desk.plugin import Host, Plugin
    from bots.insights.gate import QuestionGate
    from bots.insights.review import Limits, Review
    from bots.ledger.database import Ledger

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
_now = partial(datetime.now, UTC)


def build_gate(settings: Settings) -> "QuestionGate | None":
    """None when there is nothing to ask."""
    listed, sampled = _listed_questions(settings), _sampled_questions(settings)
    if not listed and not sampled:
        return None
    from bots.insights.gate import QuestionGate

    answerer_over = partial(_docs_answerer, settings)
    encoders = build_encoders(settings)
    return QuestionGate(listed, sampled, settings.gate_tolerance, answerer_over, encoders)


def _listed_questions(settings: Settings) -> list[Question]:
    if not settings.gate_questions:
        return []
    from rag.evaluation.questions import read_questions

    try:
        return [one.question for one in read_questions(settings.gate_questions) if one.answerable]
    except UsageError as error:
        raise UsageError(f"CITEDESK_GATE_QUESTIONS: {error}") from None


def _sampled_questions(settings: Settings) -> list[Question]:
    if not settings.gate_sample or not has_ledger(settings):
        return []
    from bots.insights.gate import helpful_questions

    try:
        with open_ledger(settings) as ledger, ledger.read() as db:
            return helpful_questions(db, settings.gate_sample)
    except CitedeskError as error:
        log.warning("The sync is not checked against answers voted helpful. %s", error)
        return []


def _docs_answerer(
    settings: Settings, index: IndexReader, retractions: ApprovedAnswers | None = None
) -> Answerer:
    from citedesk.wiring.answers import build_docs_answerer

    answerer = build_docs_answerer(settings, index)
    answerer.parts.searcher = build_searcher(settings, index, retractions)
    answerer.parts.approved = retractions
    return answerer


def build_review(
    settings: Settings, ledger: "Ledger", index: IndexReader | None = None, clock: Clock = _now
) -> "Review":
    from bots.insights.approved import RetractionsAlone
    from bots.insights.review import Review

    index = index or open_index(settings)
    answerer = cache(partial(_docs_answerer, settings, index, RetractionsAlone(ledger, clock)))
    return Review(ledger, index, build_encoders(settings), answerer, clock)


def after_sync(settings: Settings, limits: "Limits | None" = None) -> None:
    """Closes gaps and flags outdated answers. What fails is done by the next sync or report."""
    if not has_ledger(settings):
        return
    try:
        with open_ledger(settings) as ledger:
            if not asyncio.run(build_review(settings, ledger).run(limits)):
                log.warning("Some gaps are not up to date yet; `serve` or `ingest` finishes them.")
    except Exception as error:
        trace = log.isEnabledFor(logging.DEBUG)
        log.warning("Gaps and outdated answers may be behind: %s", error, exc_info=trace)


def build_plugin(
    settings: Settings, ledger: "Ledger", index: IndexReader, host: "Host", clock: Clock = _now
) -> "Plugin":
    from bots.insights.chat.context import Context, Options
    from bots.insights.chat.plugin import insights_plugin
    from citedesk.wiring.chat_model import build_chat_model

    day = settings.digest_day
    options = Options(
        auto_follow_up=settings.auto_follow_up,
        auto_correct=settings.auto_correct,
        digest_weekday=get_args(Weekday).index(day) if day else None,
        zone=settings.zone,
        staff_channels=settings.staff_channel,
        retention=timedelta(days=settings.retention_days) or None,
    )
    review = build_review(settings, ledger, index, clock)
    history, chat_model = open_store(settings).history, cache(partial(build_chat_model, settings))
    searcher = build_searcher(settings, index)
    return insights_plugin(Context(review, host, options, history, searcher, chat_model))
