"""LlamaIndex + Chroma + FastEmbed."""

import chromadb
from fastembed.rerank.cross_encoder import TextCrossEncoder
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.embeddings.fastembed import FastEmbedEmbedding
from llama_index.vector_stores.chroma import ChromaVectorStore

from benchmarks.speed.peers import fastembed_models as models
from benchmarks.speed.peers import harness


def open_index(path: str) -> VectorStoreIndex:
    collection = chromadb.PersistentClient(path).get_or_create_collection("docs")
    embedder = FastEmbedEmbedding(models.EMBEDDER, **models.location(models.EMBEDDER, path))
    embedder.embed_batch_size = models.BATCH
    return VectorStoreIndex.from_vector_store(ChromaVectorStore(collection), embed_model=embedder)


def ingest(documents: dict[str, str], path: str) -> None:
    splitter = TokenTextSplitter(
        chunk_size=harness.CHUNK_CHARACTERS,
        chunk_overlap=harness.OVERLAP_CHARACTERS,
        tokenizer=list,
    )
    whole = [Document(text=text, id_=name) for name, text in documents.items()]
    open_index(path).insert_nodes(splitter.get_nodes_from_documents(whole))


def open_search(path: str) -> harness.Search:
    retriever = open_index(path).as_retriever(similarity_top_k=harness.CANDIDATES)
    reranker = TextCrossEncoder(models.RERANKER, **models.location(models.RERANKER, path))

    def search(question: str) -> list[str]:
        chunks = retriever.retrieve(question)
        scores = reranker.rerank(question, [chunk.text for chunk in chunks], models.BATCH)
        ranked = sorted(zip(scores, chunks, strict=True), key=lambda pair: -pair[0])
        return [chunk.node.ref_doc_id for _, chunk in ranked]

    return search


if __name__ == "__main__":
    models.register()
    harness.run(ingest, open_search)
