"""The local models that embed and rerank, chosen by language and loaded when first needed."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rag.models.card import Role
from rag.models.cores import available_cores
from rag.models.store import ModelStore
from rag.text.markdown import plain

if TYPE_CHECKING:
    from rag.models.network import Network

ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
ENGLISH_ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
MULTILINGUAL_ENTAILMENT = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
REVISIONS = {
    ENGLISH_EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ENGLISH_RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    MULTILINGUAL_EMBEDDER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MULTILINGUAL_RERANKER: "1427fd652930e4ba29e8149678df786c240d8825",
    ENGLISH_ENTAILMENT: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    MULTILINGUAL_ENTAILMENT: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
"""Stored vectors and thresholds rest on these files. An index records only the model's name."""

MIN_FOREIGN_SHARE = 0.05
"""Docs with less than this in other languages count as English."""

EMBED_TOKENS = 256
RERANK_TOKENS = 320

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Embedder:
    name: str
    network: "Network"
    pool: Executor

    @property
    def multilingual(self) -> bool:
        return self.network.card.multilingual

    def embed_query(self, text: str) -> Floats:
        """A vector of length 1."""
        return self._embed(self.network.card.query_prefix + text)

    def embed_passages(
        self, texts: Sequence[str], advance: Callable[[int], None] | None = None
    ) -> Floats:
        """A row of length 1 for each text. `advance` is told how many more are done."""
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
    network: "Network"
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


@dataclass(frozen=True, slots=True)
class EncoderOptions:
    cache: Path
    embedder: str | None = None
    reranker: str | None = None
    cores: int | None = None


class Encoders:
    """Thread-safe. All its models share one pool with a thread for each core."""

    def __init__(self, options: EncoderOptions) -> None:
        self.options = options
        self.store = ModelStore(options.cache, REVISIONS)
        self._pool = ThreadPoolExecutor(options.cores or available_cores(), "encoder")
        self._networks: dict[tuple[str, Role], Network] = {}
        self._locks: dict[tuple[str, Role], threading.Lock] = {}

    def embedding_model_for(self, languages: Mapping[str, float]) -> str:
        """The name to embed docs with, given each language's share of their passages."""
        foreign = sum(share for language, share in languages.items() if language != "en")
        default = MULTILINGUAL_EMBEDDER if foreign >= MIN_FOREIGN_SHARE else ENGLISH_EMBEDDER
        return self.options.embedder or default

    def reranking_model_for(self, multilingual: bool) -> str:
        default = MULTILINGUAL_RERANKER if multilingual else ENGLISH_RERANKER
        return self.options.reranker or default

    def embedder(self, name: str) -> Embedder:
        return Embedder(name, self._network(name, "embedder"), self._pool)

    def reranker(self, multilingual: bool) -> Reranker:
        name = self.reranking_model_for(multilingual)
        return Reranker(self._network(name, "reranker"), self._pool)

    def _network(self, name: str, role: Role) -> "Network":
        from rag.models.network import Network

        with self._locks.setdefault((name, role), threading.Lock()):
            if (name, role) not in self._networks:
                self._networks[name, role] = Network(self.store.prepared(name, role))
            return self._networks[name, role]
