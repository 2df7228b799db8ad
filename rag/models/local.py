"""The two kinds of local model: one embeds, one reranks."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from rag.models.network import Floats, Network
from rag.text.markdown import plain

EMBED_TOKENS = 256
RERANK_TOKENS = 320


@dataclass(frozen=True, slots=True)
class LocalEmbedder:
    name: str
    network: Network
    pool: Executor

    @property
    def multilingual(self) -> bool:
        return self.network.card.multilingual

    def embed_query(self, text: str) -> Floats:
        return self._embed(self.network.card.query_prefix + text)

    def embed_passages(
        self, texts: Sequence[str], advance: Callable[[int], None] | None = None
    ) -> Floats:
        prefix = self.network.card.passage_prefix
        vectors = []
        for vector in self.pool.map(lambda text: self._embed(prefix + plain(text)), texts):
            vectors.append(vector)
            if advance:
                advance(1)
        return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)

    def _embed(self, text: str) -> Floats:
        states = self.network.run(self.network.tokenize(EMBED_TOKENS, text))[0]
        vector: Floats = states[0] if self.network.card.pool_first_token else states.mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))


@dataclass(frozen=True, slots=True)
class Reranker:
    network: Network
    pool: Executor

    def knows(self, word: str) -> bool:
        """Only common, rightly spelled words are a single token."""
        return len(self.network.tokenize(8, word)[0]) == 3

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: how well it answers the query."""

        def one(text: str) -> float:
            logits = self.network.run(self.network.tokenize(RERANK_TOKENS, query, text))[0]
            return float(logits.flat[-1])

        return np.fromiter(self.pool.map(one, texts), np.float32, len(texts))
