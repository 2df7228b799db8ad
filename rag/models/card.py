"""What a prepared model's folder holds."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

Role = Literal["embedder", "reranker", "classifier"]

FORMAT_VERSION = 2
CARD_FILE = "card.json"
NETWORK_FILE = "network.onnx"
TOKENIZER_FILE = "tokenizer.json"
WORDS_FILE = "words.npy"

DEBERTA = "deberta-v2"
"""The `model_type` of version 3 too."""

# English vocabularies have 30,000 to 50,000 entries, multilingual ones 100,000 and more.
MULTILINGUAL_VOCABULARY = 100_000


@dataclass(frozen=True, slots=True)
class Card:
    max_tokens: int
    multilingual: bool
    pool_first_token: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""

    def save(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Card":
        return cls(**json.loads((folder / CARD_FILE).read_text(encoding="utf-8")))
