"""Plugs the insights into the graph, the sync and the desk. Light to import."""

import logging
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import TYPE_CHECKING, get_args

from citedesk.settings import Settings
from citedesk.settings.insights import Weekday
from citedesk.wiring.ledger import has_ledger, open_ledger
from rag.errors import CitedeskError, UsageError
from rag.exchange import Answerer, Question
from rag.passage import Passage

if TYPE_CHECKING:
    from bots.desk.plugin import Host, Plugin
    from bots.insights.gate import QuestionGate
    from bots.insights.review import Limits, Review
    from bots.ledger.database import Ledger
    from rag.index.reader import IndexReader
    from rag.search.results import ApprovedAnswers

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
_now = partial(datetime.now, UTC)


class _OnceThereIsALedger:
    """Approved answers that neither create a ledger nor load its libraries."""

    def __init__(self, settings: Settings, ledger: "Ledger | None") -> None:
        self._settings, self._ledger = settings, ledger
        self._store: ApprovedAnswers | None = None
        self._opening = threading.Lock()

    def revision(self) -> str:
        return store.revision() if (store := self._open()) else ""

    def passages(self, question: Question) -> Sequence[Passage]:
        return store.passages(question) if (store := self._open()) else ()

    def _open(self) -> "ApprovedAnswers | None":
        with self._opening:
            if self._store is None and (self._ledger or has_ledger(self._settings)):
                from bots.insights.approved import ApprovedStore

                try:
                    self._store = ApprovedStore(self._ledger or open_ledger(self._settings))
                except CitedeskError as error:
                    log.warning("Answering without approved answers. %s", error)
            return self._store


def build_approved(settings: Settings, ledger: "Ledger | None" = None) -> "ApprovedAnswers":
    return _OnceThereIsALedger(settings, ledger)


def build_gate(settings: Settings) -> "QuestionGate | None":
    """None when there is nothing to ask."""
    listed, sampled = _listed_questions(settings), _sampled_questions(settings)
    if not listed and not sampled:
        return None
    from bots.insights.gate import QuestionGate
    from citedesk.wiring.search import build_encoders

    answerer_over = partial(_docs_answerer, settings)
    encoders = build_encoders(settings)
    return QuestionGate(listed, sampled, settings.gate_tolerance, answerer_over, encoders)


def _listed_questions(settings: Settings) -> list[Question]:
    if not settings.gate_questions:
        return []
    from rag.evaluation.questions import read_questions

    try:
        return [
            case.question for case in read_questions(settings.gate_questions) if case.answerable
        ]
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


def _docs_answerer(settings: Settings, index: "IndexReader") -> Answerer:
    from citedesk.wiring.answers import build_docs_answerer

    return build_docs_answerer(settings, index)


def build_review(
    settings: Settings, ledger: "Ledger", index: "IndexReader | None" = None, clock: Clock = _now
) -> "Review":
    from bots.insights.review import Review
    from citedesk.wiring.index import open_index
    from citedesk.wiring.search import build_encoders

    index = index or open_index(settings)
    answerer = cache(partial(_docs_answerer, settings, index))
    return Review(ledger, index, build_encoders(settings), answerer, clock)


def after_sync(settings: Settings, limits: "Limits | None" = None) -> None:
    """Closes gaps and flags outdated answers. What fails is done by the next sync or report."""
    if not has_ledger(settings):
        return
    import asyncio

    try:
        with open_ledger(settings) as ledger:
            if not asyncio.run(build_review(settings, ledger).run(limits)):
                log.warning("Some gaps are not up to date yet; `serve` or `ingest` finishes them.")
    except Exception as error:
        trace = log.isEnabledFor(logging.DEBUG)
        log.warning("Gaps and outdated answers may be behind: %s", error, exc_info=trace)


def build_plugin(
    settings: Settings, ledger: "Ledger", index: "IndexReader", host: "Host", clock: Clock = _now
) -> "Plugin":
    from bots.insights.chat.context import Context, Options
    from bots.insights.chat.plugin import insights_plugin
    from citedesk.wiring.index import open_store

    day = settings.digest_day
    options = Options(
        auto_follow_up=settings.auto_follow_up,
        auto_correct=settings.auto_correct,
        digest_weekday=get_args(Weekday).index(day) if day else None,
        zone=settings.zone,
        staff_channels=settings.staff_channel,
    )
    review = build_review(settings, ledger, index, clock)
    return insights_plugin(Context(review, host, options, open_store(settings).history))
