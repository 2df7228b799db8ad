"""Answer time, memory and ingest time as the index grows, and answer time beside a sync.

The large indexes hold copies of `aws-docs`. Each copy has its own titles and a slightly moved
copy of the real vectors, so that Chroma stores every passage and the encoder stays out of it.
"""

import argparse
import asyncio
import importlib
import json
import re
import resource
import shutil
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
from citedesk.wiring.sync import build_sync_service
from ingestion.sources.base import Document
from ingestion.sources.spec import parse_source
from ingestion.standalone import build_index
from rag.evaluation.questions import read_questions
from rag.models.encoders import Encoders

COPY_MARK = re.compile(r" \(copy \d+\)")
# The chunker drops a first heading that repeats the title, which a copy's no longer does.
REPEATED_TITLE = re.compile(r"\A(.+?) > \1(?= > |\n)", re.I)
NOISE = 0.005
"""For each dimension; a copy keeps a cosine of about 0.995 with its original."""


class ReusedVectors(Encoders):
    """Embeds, once, only what the original index lacks."""

    def __init__(self, original: Path) -> None:
        self._real = build_encoders(settings_at(original))
        store = open_store(settings_at(original))
        live = store.generation(store.state().live)
        self._model = live.manifest.embedding_model
        super().__init__(replace(self._real.options, embedder=self._model))
        self._vectors = {
            hash(original_of(live.passages[row].search_text)): vector
            for row, vector in enumerate(live.vectors)
        }
        self._random = np.random.default_rng(0)

    def embedder(self, name):
        return self

    def embed_passages(self, texts, advance=None):
        texts = [original_of(text) for text in texts]
        if lacking := [text for text in texts if hash(text) not in self._vectors]:
            made = self._real.embedder(self._model).embed_passages(lacking)
            self._vectors.update(zip(map(hash, lacking), made, strict=True))
        vectors = np.array([self._vectors[hash(text)] for text in texts], np.float32)
        vectors += NOISE * self._random.standard_normal(vectors.shape, np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def original_of(text: str) -> str:
    return REPEATED_TITLE.sub(r"\1", COPY_MARK.sub("", text))


def settings_at(data_dir: Path) -> Settings:
    return Settings(data_dir=data_dir, config=data_dir / "none.toml")


def corpus(folder: Path):
    docs = folder / "docs"
    return parse_source(str(docs if docs.is_dir() else folder / "corpus.jsonl"))


def ingest(data_dir: Path, folder: Path, limit: int | None, original=None, copies=1) -> dict:
    settings = settings_at(data_dir)
    findings = open_source(settings, corpus(folder)).read({})
    documents = list(islice((one for one in findings if isinstance(one, Document)), limit))
    encoders = ReusedVectors(original) if original else build_encoders(settings)
    if original:
        documents = [
            replace(one, id=f"{n}/{one.id}", title=f"{one.title} (copy {n})")
            for n in range(copies)
            for one in documents
        ]
    importlib.import_module("rag.index.chroma")  # A fixed cost would flatter the larger index.
    started = time.process_time()
    index = build_index(data_dir, "docs", documents, encoders)
    return {
        "ingest_cpu_s": round(time.process_time() - started, 1),
        "ingest_mb": peak_mb(),
        "passages": index.view().size,
        "disk_mb": sum(path.stat().st_size for path in data_dir.rglob("*")) >> 20,
    }


def answer(data_dir: Path, folder: Path, count: int, beside: Path | None = None) -> dict:
    from citedesk.wiring.answers import build_docs_answerer

    async def median_ms() -> float:
        answerer = build_docs_answerer(settings, index)
        await answerer.warm()
        syncing = await start_sync(settings, beside) if beside else None
        times = []
        for case in read_questions(folder / "questions.jsonl")[:count]:
            started = time.perf_counter()
            reply = await answerer.answer(case.question)
            times.append(time.perf_counter() - started)
            if reply.outcome == "error":
                raise SystemExit(f"A question failed: {reply.log}")
        if syncing and not syncing.cancel():
            raise SystemExit("The sync ended before the questions did.")
        return 1000 * statistics.median(times)

    settings = settings_at(data_dir)
    index = open_index(settings)
    milliseconds = round(asyncio.run(median_ms()))
    return {"passages": index.view().size, "answer_ms": milliseconds, "answer_mb": peak_mb()}


async def start_sync(settings: Settings, folder: Path) -> asyncio.Task:
    """As `serve` runs it. Returns once it is embedding."""
    catalog = open_catalog(settings)
    name = catalog.remember(replace(corpus(folder), name="large")).name
    syncing = asyncio.create_task(build_sync_service(settings).sync(name))
    while not catalog.store.embeddings.exists() and not syncing.done():
        await asyncio.sleep(0.2)
    return syncing


def peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def alone(function, *arguments) -> dict:
    """In a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def built(data_dir: Path, *arguments) -> dict:
    """An index from an earlier run is kept, with the figures of its ingest."""
    figures = data_dir / "ingest.json"
    if not figures.exists():
        shutil.rmtree(data_dir, ignore_errors=True)
        figures.write_text(json.dumps(alone(ingest, data_dir, *arguments)))
    return json.loads(figures.read_text())


def measure(options: argparse.Namespace, work: Path, scratch: Path):
    small, large = options.data / "plausible", options.data / "aws-docs"
    limit, count = options.documents, options.questions
    first, original = work / small.name, options.aws_index or work / large.name
    yield small.name, built(first, small, limit) | alone(answer, first, small, count)
    figures = {} if options.aws_index else built(original, large, limit)
    yield large.name, figures | alone(answer, original, large, count)
    for copies in (1, options.copies):
        target = work / f"copies-{copies}"
        figures = built(target, large, limit, original, copies)
        yield f"aws-docs x{copies}, reused vectors", figures | alone(answer, target, large, count)
    syncing = shutil.copytree(first, scratch / "syncing")
    yield "plausible beside a sync", alone(answer, syncing, small, count, large)


def growth(options: argparse.Namespace, work: Path) -> None:
    folder, limit = options.data / options.growth, options.documents
    original = options.aws_index or work / folder.name
    if not options.aws_index:
        built(original, folder, limit)
    one, many = (
        built(work / f"{folder.name}-{limit}-x{copies}", folder, limit, original, copies)
        for copies in (1, options.copies)
    )
    ratio = round(many["ingest_cpu_s"] / one["ingest_cpu_s"], 1)
    print(json.dumps({"x1": one, f"x{options.copies}": many, "cpu_ratio": ratio}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds plausible and aws-docs")
    parser.add_argument(
        "--aws-index", "--index", type=Path, help="a data folder with the large set ingested"
    )
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--documents", type=int, help="use only so many of each set")
    parser.add_argument("--questions", type=int, default=60)
    parser.add_argument("--growth", metavar="SET", help="only compare the ingests of its copies")
    options = parser.parse_args()
    usual = 0
    with tempfile.TemporaryDirectory() as scratch:
        if options.growth:
            growth(options, options.work or Path(scratch))
            return
        for label, figures in measure(options, options.work or Path(scratch), Path(scratch)):
            usual = usual or figures["answer_ms"]
            ratio = round(figures["answer_ms"] / usual, 2)
            print(json.dumps({"index": label, **figures, "answer_ratio": ratio}), flush=True)


if __name__ == "__main__":
    main()
