"""Whether one text follows from another, by a local entailment model."""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rag.claims.entailment import Chances
from rag.errors import CitedeskError
from rag.models.encoders import ENGLISH_ENTAILMENT, MULTILINGUAL_ENTAILMENT
from rag.models.store import ModelStore

if TYPE_CHECKING:
    from rag.models.network import Network

log = logging.getLogger(__name__)

TOKENS = 256
RETRY_SECONDS = 600
"""How long a model that could not be had is left alone, so that no draft waits for it again."""


class _Labels(NamedTuple):
    """Their places among a model's outputs."""

    entailed: int
    contradicted: int


_LABELS = {ENGLISH_ENTAILMENT: _Labels(1, 0), MULTILINGUAL_ENTAILMENT: _Labels(0, 2)}


def entailment_model_for(language: str) -> str:
    return ENGLISH_ENTAILMENT if language == "en" else MULTILINGUAL_ENTAILMENT


class Inference:
    """Thread-safe. A model is loaded on first use, and freed with this object."""

    def __init__(self, store: ModelStore, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._networks: dict[str, Network] = {}
        self._failed_at: dict[str, float] = {}
        self._locks = {name: threading.Lock() for name in _LABELS}

    def __call__(self, premise: str, claim: str, language: str) -> Chances | None:
        """None while the model cannot be had."""
        name = entailment_model_for(language)
        if not (network := self._network(name)):
            return None
        odds = np.exp(network.run(network.tokenize(TOKENS, premise, claim))[0].ravel())
        return Chances(*(float(odds[label] / odds.sum()) for label in _LABELS[name]))

    def _network(self, name: str) -> "Network | None":
        from rag.models.network import Network

        with self._locks[name]:
            is_due = self._clock() - self._failed_at.get(name, -math.inf) >= RETRY_SECONDS
            if name not in self._networks and is_due:
                try:
                    self._networks[name] = Network(self._store.prepared(name, "classifier"))
                except CitedeskError as error:
                    self._failed_at[name] = self._clock()
                    log.warning("Sentences are checked by rules alone. %s", error)
            return self._networks.get(name)
