"""Plugs the ledger's approved answers into the graph. Light to import."""

from typing import TYPE_CHECKING

from bots.insights.deferred import DeferredAnswers
from citedesk.settings import Settings
from citedesk.wiring.ledger import has_ledger, open_ledger
from rag.search.results import ApprovedAnswers

if TYPE_CHECKING:
    from bots.ledger.database import Ledger


def build_approved(settings: Settings, ledger: "Ledger | None" = None) -> ApprovedAnswers:
    def open_store() -> ApprovedAnswers | None:
        if not (ledger or has_ledger(settings)):
            return None
        from bots.insights.approved import ApprovedStore

        return ApprovedStore(ledger or open_ledger(settings))

    return DeferredAnswers(open_store)
