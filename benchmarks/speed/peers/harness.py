"""The command line that every peer has: `ingest DOCS STORE` and `ask QUESTIONS STORE`."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CHUNK_CHARACTERS = 500
OVERLAP_CHARACTERS = 50
CANDIDATES = 20

Search = Callable[[str], list[str]]


def run(
    ingest: Callable[[dict[str, str], str], None], open_search: Callable[[str], Search]
) -> None:
    action, path, store = sys.argv[1:]
    if action == "ingest":
        files = sorted(Path(path).rglob("*.md*"))
        ingest({str(file.relative_to(path)): file.read_text("utf-8") for file in files}, store)
        return
    search = open_search(store)
    for line in Path(path).read_text("utf-8").splitlines():
        started = time.perf_counter()
        retrieved = search(json.loads(line)["question"])
        ms = (time.perf_counter() - started) * 1000
        print(json.dumps({"retrieved": list(dict.fromkeys(retrieved)), "ms": ms}))
