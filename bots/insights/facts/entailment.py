"""Whether one English sentence follows from another, by a local inference model."""

import logging
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from rag.errors import CitedeskError
from rag.models.store import ModelStore

if TYPE_CHECKING:
    from rag.models.network import Network

log = logging.getLogger(__name__)

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
ENTAILED = 1
"""The place of that label among the model's outputs."""
TOKENS = 256


class Entailment:
    """Few syncs need the model, so it is loaded on first use and freed with this object."""

    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self.chance = lru_cache(maxsize=1024)(self._chance)

    def _chance(self, premise: str, claim: str) -> float:
        """1 while the model cannot be had, which leaves the verdict to the rules."""
        if not (network := self._network):
            return 1.0
        odds = np.exp(network.run(network.tokenize(TOKENS, premise, claim))[0].ravel())
        return float(odds[ENTAILED] / odds.sum())

    @cached_property
    def _network(self) -> "Network | None":
        from rag.models.network import Network

        try:
            return Network(self._store.prepared(MODEL, "reranker"))
        except CitedeskError as error:
            log.warning("Reworded sentences are checked by rules alone. %s", error)
            return None
