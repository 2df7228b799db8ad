"""Answer time, memory and ingest time as the index grows, and answer time beside a sync.

The large index holds copies of `aws-docs`. Each copy has its own titles and a slightly moved
copy of the real vectors, so that Chroma stores every passage and the encoder stays out of it.
"""

import argparse
import asyncio
import json
import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, open_index, open_store
from citedesk.wiring.search import build_encoders
from citedesk.wiring.sources import open_source
from citedesk.wiring.sync import SyncService
from ingestion.sources.base import Document
from ingestion.sources.spec import parse_source
from ingestion.standalone import build_index
from rag.exchange import Question
from rag.models.encoders import Encoders

COPY_MARK = re.compile(r" \(copy \d+\)")


class ReusedVectors(Encoders):
    def __init__(self, original: Settings) -> None:
        super().__init__(build_encoders(original).options)
        store = open_store(original)
        live = store.generation(store.state().live)
        self._vectors = live.vectors
        self._rows = {hash(live.passages[row].search_text): row for row in range(len(live.keys))}
        self._random = np.random.default_rng(0)

    def embedder(self, name):
        return self

    def embed_passages(self, texts, advance=None):
        rows = [self._rows[hash(COPY_MARK.sub("", text))] for text in texts]
        vectors = self._vectors[rows].astype(np.float32)
        vectors += 0.005 * self._random.standard_normal(vectors.shape, np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def corpus(folder: Path):
    return parse_source(
        str(folder / "docs" if (folder / "docs").is_dir() else folder / "corpus.jsonl")
    )


def ingest(target: Settings, folder: Path, limit: int | None, original=None, copies=1) -> dict:
    findings = open_source(target, corpus(folder)).read({})
    documents = list(islice((one for one in findings if isinstance(one, Document)), limit))
    encoders = ReusedVectors(original) if original else build_encoders(target)
    if original:
        documents = [
            replace(one, id=f"{n}/{one.id}", title=f"{one.title} (copy {n})")
            for n in range(copies)
            for one in documents
        ]
    started = time.perf_counter()
    index = build_index(target.data_dir, "docs", documents, encoders)
    seconds = time.perf_counter() - started
    return {"passages": index.view().size, "ingest_s": round(seconds, 1), "ingest_mb": peak_mb()}


def answer(settings: Settings, folder: Path, count: int, beside: Path | None = None) -> dict:
    from citedesk.wiring.answers import build_docs_answerer

    async def median_ms() -> float:
        answerer = build_docs_answerer(settings, open_index(settings))
        await answerer.warm()
        if beside:
            catalog = open_catalog(settings)
            name = catalog.remember(replace(corpus(beside), name="large")).name
            syncing = asyncio.create_task(SyncService(settings).sync(name))
            while not catalog.store.embeddings.exists() and not syncing.done():
                await asyncio.sleep(0.2)
        times = []
        for line in lines:
            started = time.perf_counter()
            await answerer.answer(Question(json.loads(line)["question"]))
            times.append(time.perf_counter() - started)
        if beside and not syncing.cancel():
            raise SystemExit("The sync ended before the questions did.")
        return 1000 * statistics.median(times)

    lines = (folder / "questions.jsonl").read_text("utf-8").splitlines()[:count]
    return {"answer_ms": round(asyncio.run(median_ms())), "answer_mb": peak_mb()}


def peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def alone(function, *arguments) -> dict:
    """In a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds plausible and aws-docs")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--documents", type=int, help="use only so many of each set")
    parser.add_argument("--questions", type=int, default=100)
    options = parser.parse_args()
    small, large = options.data / "plausible", options.data / "aws-docs"
    limit, count = options.documents, options.questions
    with tempfile.TemporaryDirectory() as scratch:

        def at(name: str) -> Settings:
            return Settings(data_dir=Path(scratch, name), config=Path(scratch, "none.toml"))

        def show(label: str, figures: dict) -> None:
            rows[label] = figures
            ratio = figures["answer_ms"] / rows["plausible"]["answer_ms"]
            print(
                json.dumps({"index": label, **figures, "answer_ratio": round(ratio, 2)}), flush=True
            )

        rows: dict[str, dict] = {}
        for folder in (small, large):
            settings = at(folder.name)
            built = alone(ingest, settings, folder, limit)
            show(folder.name, built | alone(answer, settings, folder, count))
        for copies in (1, options.copies):
            settings = at(f"copies-{copies}")
            built = alone(ingest, settings, large, limit, at(large.name), copies)
            show(
                f"aws-docs x{copies}, reused vectors", built | alone(answer, settings, large, count)
            )
        show("plausible beside a sync", alone(answer, at(small.name), small, count, large))


if __name__ == "__main__":
    main()
