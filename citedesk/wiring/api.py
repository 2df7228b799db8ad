"""Joins the HTTP API and MCP to the desk."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager

from bots.api.http import build_app
from bots.desk.calls import Calls, Way
from bots.desk.desk import Desk
from citedesk.logs import hide_secrets
from citedesk.ports import listening
from citedesk.settings import Settings
from rag.exchange import Answerer, Question
from rag.passage import Passage
from rag.state import Parts

WAIT_SECONDS = 60.0
"""Beyond the answer's own deadline, for a free worker or the first index."""


def build_calls(
    settings: Settings, desk: Desk, answerer: Answerer, parts: Parts, way: Way
) -> Calls:
    def find(question: Question) -> Sequence[Passage]:
        if parts.approved:
            parts.approved.revision()  # The search goes by what this has read.
        return parts.searcher.search(question, question.text).hits

    patience = settings.deadline_seconds + WAIT_SECONDS
    return Calls(
        desk.context, answerer, find, way, per_minute=settings.api_limit, patience_seconds=patience
    )


def api_port(
    settings: Settings, calls: Calls, request_sync: Callable[[str], Awaitable[None]]
) -> AbstractAsyncContextManager[None]:
    assert settings.api_port and settings.api_token
    app = build_app(calls, request_sync, settings.api_token.get_secret_value(), hide_secrets)
    host, port = settings.api_host, settings.api_port
    return listening(app, host, port, "CITEDESK_API", settings.drain_seconds)
