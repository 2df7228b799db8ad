"""Keeps questions waiting while the first index is built and the models load."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from rag.exchange import Answerer, OnStep, Question, Reply
from rag.index.status import IndexStatus

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
RETRY_SECONDS = 30.0
SYNC_STARTS_WITHIN_SECONDS = 60.0


class WarmingAnswerer:
    def __init__(
        self,
        answerer: Answerer,
        warm: Callable[[], Awaitable[None]],
        status: Callable[[], Awaitable[IndexStatus]],
        *,
        has_sources: bool,
        poll_seconds: float = POLL_SECONDS,
    ) -> None:
        self._answerer = answerer
        self._warm = warm
        self._status = status
        self._has_sources = has_sources
        self._poll_seconds = poll_seconds
        self._started = datetime.now(UTC)
        self._open = asyncio.Event()
        self._is_warm = False

    def is_warm(self) -> bool:
        return self._is_warm

    async def answer(self, question: Question, on_step: OnStep | None = None) -> Reply:
        await self._open.wait()
        return await self._answerer.answer(question, on_step)

    async def warm(self) -> None:
        """Where waiting would not help, questions go through and get an honest notice."""
        while not self._is_warm:
            try:
                await self._try_to_warm()
            except Exception:
                log.exception("Cannot answer from the docs yet")
                self._open.set()
                await asyncio.sleep(RETRY_SECONDS)

    async def _try_to_warm(self) -> None:
        status = await self._status()
        if status.generation and not status.damage:
            await self._warm()
            self._is_warm = True
            self._open.set()
            log.info("Ready to answer from %d documents", status.documents)
            return
        if not self._open.is_set() and not self._expects_index(status):
            log.warning("There is no index. Set CITEDESK_SOURCES, or run `citedesk ingest SOURCE`.")
            self._open.set()
        await asyncio.sleep(self._poll_seconds)

    def _expects_index(self, status: IndexStatus) -> bool:
        has_tried = status.last_sync is not None and status.last_sync.finished >= self._started
        is_early = (datetime.now(UTC) - self._started).total_seconds() < SYNC_STARTS_WITHIN_SECONDS
        return status.running or (self._has_sources and is_early and not has_tried)
