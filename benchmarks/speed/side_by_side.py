"""First ingest and answers on `plausible`: citedesk beside each peer."""

import shutil
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.speed.process import Measured, Options, citedesk, measure, median_run
from rag.evaluation.questions import Case, read_questions

PEERS = {
    "stock": (
        "stock",
        "torch==2.13.0 sentence-transformers==6.3.0 langchain-chroma==1.1.0 "
        "langchain-huggingface==1.3.0 langchain-text-splitters==1.2.0 onnx",
    ),
    "haystack": (
        "haystack_onnx",
        "haystack-ai==3.4.1 fastembed-haystack==3.0.0 chroma-haystack==5.0.0 fastembed==0.10.0",
    ),
    "llamaindex": (
        "llamaindex_onnx",
        "llama-index-core==0.14.26 llama-index-embeddings-fastembed==0.7.0 "
        "llama-index-vector-stores-chroma==0.6.0 fastembed==0.10.0",
    ),
}
Stack = Callable[[str, Path, Path], Measured]


def compare(options: Options) -> None:
    data, work, repeats = options.data, options.work, options.repeats
    docs, questions = data / "plausible" / "docs", data / "plausible" / "questions.jsonl"
    stacks: dict[str, Stack] = {name: _peer(name, work) for name in PEERS if name in options.peers}
    needs_onnx = bool(stacks.keys() - {"stock"})
    stacks["citedesk"] = _own
    if needs_onnx and not (work / "exported" / "reranker" / "model.onnx").exists():
        exporter = "benchmarks.speed.peers.export_onnx"
        measure(peer_python("stock", work), "-m", exporter, work / "exported")
    primer = work / "primer"
    primer.mkdir(exist_ok=True)
    (primer / "page.md").write_text("# Refunds\n\nYou can ask for a refund within 7 days.\n")
    print("| Stack | Ingest s | Faster | MB | Answer ms | Faster | MB | hit@1 / hit@5 |")
    first = None
    for name, stack in stacks.items():
        store = work / "stores" / name
        # Downloads the models and fills the disk cache, which is no part of the figure.
        _fresh_ingest(stack, primer, store)
        ingest = median_run([_fresh_ingest(stack, docs, store) for _ in range(repeats)])
        count = options.questions if stack is _own else options.peer_questions or options.questions
        sample = _spread(questions, count, work / "questions.jsonl")
        asked = stack("ask", sample, store)
        ms = statistics.median(record["ms"] for record in asked.records)
        first = first or (ingest.seconds, ms)
        hits = [_hit_rate(read_questions(sample), asked.records, k) for k in (1, 5)]
        print(
            f"| {name} | {ingest.seconds:.1f} | {first[0] / ingest.seconds:.1f}× "
            f"| {ingest.megabytes} | {ms:.0f} | {first[1] / ms:.1f}× | {asked.megabytes} "
            f"| {hits[0]:.2f} / {hits[1]:.2f} |",
            flush=True,
        )


def _spread(questions: Path, count: int | None, target: Path) -> Path:
    """So many, evenly from the whole file."""
    lines = questions.read_bytes().splitlines(keepends=True)
    count = min(count or len(lines), len(lines))
    target.write_bytes(b"".join(lines[n * len(lines) // count] for n in range(count)))
    return target


def _peer(name: str, work: Path) -> Stack:
    module = f"benchmarks.speed.peers.{PEERS[name][0]}"
    return partial(measure, peer_python(name, work), "-m", module)


def peer_python(name: str, work: Path) -> Path:
    """The interpreter of the peer's own environment, which is made if it is missing."""
    _, packages = PEERS[name]
    python = work / "envs" / name / "bin" / "python"
    if not python.exists():
        measure(sys.executable, "-m", "venv", python.parents[1])
    measure(python, "-m", "pip", "install", *packages.split())
    return python


def _own(action: str, path: Path, store: Path) -> Measured:
    return citedesk(store, action, *(["--batch"] if action == "ask" else []), path)


def _fresh_ingest(stack: Stack, docs: Path, store: Path) -> Measured:
    shutil.rmtree(store, ignore_errors=True)
    return stack("ingest", docs, store)


def _hit_rate(cases: list[Case], replies: list[dict], k: int) -> float:
    return statistics.fmean(
        bool(set(reply["retrieved"][:k]) & set(case.gold_docs))
        for case, reply in zip(cases, replies, strict=True)
        if case.answerable
    )
