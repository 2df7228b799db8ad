"""LangChain + Chroma + sentence-transformers."""

from langchain_chroma import Chroma
from langchain_huggingface import HuggingFaceEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import CrossEncoder

from benchmarks.speed.peers import harness


def open_store(path: str) -> Chroma:
    embeddings = HuggingFaceEmbeddings(model_name=harness.EMBEDDER)
    return Chroma(embedding_function=embeddings, persist_directory=path)


def ingest(documents: dict[str, str], path: str) -> None:
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=harness.CHUNK_CHARACTERS, chunk_overlap=harness.OVERLAP_CHARACTERS
    )
    labels = [{"source": name} for name in documents]
    open_store(path).add_documents(splitter.create_documents(list(documents.values()), labels))


def open_search(path: str) -> harness.Search:
    store, reranker = open_store(path), CrossEncoder(harness.RERANKER)

    def search(question: str) -> list[str]:
        chunks = store.similarity_search(question, k=harness.CANDIDATES)
        ranked = reranker.rank(question, [chunk.page_content for chunk in chunks])
        return [chunks[hit["corpus_id"]].metadata["source"] for hit in ranked]

    return search


if __name__ == "__main__":
    harness.run(ingest, open_search)
