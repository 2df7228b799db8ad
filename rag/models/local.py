"""The three kinds of local model: one embeds, one reranks, one looks for the answer's words."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from rag.models.network import Floats, Network
from rag.text.plain import plain

EMBED_TOKENS = 256
RERANK_TOKENS = 320
READ_TOKENS = 384
MAX_ANSWER_TOKENS = 60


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


@dataclass(frozen=True, slots=True)
class Reading:
    margin: float
    """By how much the best span beats "there is no answer here", in logits."""
    span: str


@dataclass(frozen=True, slots=True)
class Reader:
    """A model trained on questions with and without an answer in the text (SQuAD 2.0)."""

    network: Network
    pool: Executor

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        return list(self.pool.map(lambda text: self._read(question, text), texts))

    def _read(self, question: str, text: str) -> Reading:
        ids, kinds = self.network.tokenize(READ_TOKENS, question, text)
        starts, ends = np.column_stack(self.network.run((ids, kinds))).T
        # The text follows the question's closing separator, which also ends the whole.
        first = list(ids).index(ids[-1]) + 1
        spans = starts[first:-1, np.newaxis] + ends[np.newaxis, first:-1]
        if not spans.size:
            return Reading(-np.inf, "")
        length = np.arange(len(spans))[np.newaxis] - np.arange(len(spans))[:, np.newaxis]
        spans[(length < 0) | (length >= MAX_ANSWER_TOKENS)] = -np.inf
        start, end = divmod(int(spans.argmax()), len(spans))
        span = self.network.tokenizer.decode(ids[first + start : first + end + 1])
        return Reading(float(spans[start, end] - starts[0] - ends[0]), span.strip())
