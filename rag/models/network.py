"""One prepared model with its tokenizer, on onnxruntime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from rag.models.card import NETWORK_FILE, TOKENIZER_FILE, WORDS_FILE, Card
from rag.text.decoding import encodable

Floats = NDArray[np.float32]
Tokens = tuple[Sequence[int], Sequence[int]]
"""Token ids, and for each the number of the text that it belongs to."""

# No token is longer, so cutting a text here saves time and changes nothing.
_CHARACTERS_PER_TOKEN = 16


class Network:
    """Runs one unpadded sequence on one core; callers get parallelism from threads.

    That wastes nothing on padding, and a text's result never depends on its neighbours.
    """

    def __init__(self, folder: Path) -> None:
        self.card = Card.load(folder)
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE)).compile()
        words = folder / WORDS_FILE
        self._words = np.asarray(np.load(words, mmap_mode="r")) if words.exists() else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # It would keep a plan for every length of text seen.
        options.enable_mem_pattern = False
        if self._words is not None:
            # A network built here already has the fastest operators; fusing would slow it down.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]

    def tokenize(self, max_tokens: int, text: str, second: str | None = None) -> Tokens:
        limit = min(max_tokens, self.card.max_tokens)
        longest = limit * _CHARACTERS_PER_TOKEN
        first = encodable(text[:longest])
        encoding = self.tokenizer.encode(
            first if second is None else (first, encodable(second[:longest])),
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(limit),
        )
        return encoding.ids, encoding.type_ids

    def run(self, tokens: Tokens) -> list[Floats]:
        """The model's outputs, without the dimension of the batch."""
        ids, kinds = (np.array([values], np.int64) for values in tokens)
        feed = {"input_ids": ids, "token_type_ids": kinds, "attention_mask": np.ones_like(ids)}
        if self._words is not None:
            rows = self._words[ids]
            feed["words"] = rows["values"] * rows["scale"][..., np.newaxis]
        outputs = self._session.run(None, {name: feed[name] for name in self._inputs})
        return [output[0] for output in outputs]
