"""The tutorial stack: small chunks, MiniLM vectors, nearest neighbours.

Runs in the stock stack's own environment, with the arguments DOCS QUESTIONS STORE LANGUAGE.
"""

import json
import sys
from pathlib import Path

from langchain_chroma import Chroma
from langchain_huggingface import HuggingFaceEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter

from benchmarks.speed.peers import harness

MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 5000
"""Chroma refuses much larger ones."""


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def read_documents(path: Path) -> dict[str, str]:
    if path.is_dir():
        return {str(f.relative_to(path)): f.read_text("utf-8") for f in sorted(path.rglob("*.md*"))}
    return {record["id"]: record["text"] for record in read_lines(path)}


docs, questions, folder, language = sys.argv[1:]
documents = read_documents(Path(docs))
splitter = RecursiveCharacterTextSplitter(
    chunk_size=harness.CHUNK_CHARACTERS, chunk_overlap=harness.OVERLAP_CHARACTERS
)
chunks = splitter.create_documents(list(documents.values()), [{"source": id_} for id_ in documents])
model = harness.EMBEDDER if language == "en" else MULTILINGUAL_EMBEDDER
store = Chroma(embedding_function=HuggingFaceEmbeddings(model_name=model), persist_directory=folder)
for start in range(0, len(chunks), BATCH):
    store.add_documents(chunks[start : start + BATCH])
for case in read_lines(Path(questions)):
    nearest = store.similarity_search(case["question"], k=harness.CANDIDATES)
    retrieved = list(dict.fromkeys(chunk.metadata["source"] for chunk in nearest))
    print(json.dumps({"id": case["id"], "retrieved": retrieved}))
