"""Haystack + Chroma + FastEmbed."""

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter
from haystack_integrations.components.embedders.fastembed import (
    FastembedDocumentEmbedder,
    FastembedTextEmbedder,
)
from haystack_integrations.components.rankers.fastembed import FastembedRanker
from haystack_integrations.components.retrievers.chroma import ChromaEmbeddingRetriever
from haystack_integrations.document_stores.chroma import ChromaDocumentStore

from benchmarks.speed.peers import fastembed_models as models
from benchmarks.speed.peers import harness


def ingest(documents: dict[str, str], path: str) -> None:
    splitter = RecursiveDocumentSplitter(
        split_length=harness.CHUNK_CHARACTERS, split_unit="char", separators=["\n\n", "\n", " "]
    )
    embedder = FastembedDocumentEmbedder(
        models.EMBEDDER,
        batch_size=models.BATCH,
        progress_bar=False,
        model_kwargs=models.location(models.EMBEDDER, path),
    )
    whole = [Document(content=text, meta={"source": name}) for name, text in documents.items()]
    chunks = embedder.run(splitter.run(whole)["documents"])["documents"]
    ChromaDocumentStore(persist_path=path).write_documents(chunks)


def open_search(path: str) -> harness.Search:
    embedder = FastembedTextEmbedder(
        models.EMBEDDER, progress_bar=False, model_kwargs=models.location(models.EMBEDDER, path)
    )
    store = ChromaDocumentStore(persist_path=path)
    retriever = ChromaEmbeddingRetriever(store, top_k=harness.CANDIDATES)
    ranker = FastembedRanker(
        models.RERANKER,
        top_k=harness.CANDIDATES,
        batch_size=models.BATCH,
        model_kwargs=models.location(models.RERANKER, path),
    )

    def search(question: str) -> list[str]:
        chunks = retriever.run(embedder.run(question)["embedding"])["documents"]
        return [chunk.meta["source"] for chunk in ranker.run(question, chunks)["documents"]]

    return search


if __name__ == "__main__":
    models.register()
    harness.run(ingest, open_search)
