"""Chroma, embedded or on a server. It holds one vector for each distinct passage."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from chromadb.api import ServerAPI
from chromadb.api.models.Collection import Collection
from chromadb.config import Settings, System
from chromadb.errors import NotFoundError
from numpy.typing import NDArray
from yarl import URL

from rag.index.formats import VectorSearchError

BATCH = 5000
"""Chroma takes at most 5,461, and saves its whole map of ids again after each batch."""
ID_PAGE = 20_000
# Vectors have length 1, so the inner product is the cosine. The low threshold stores every
# batch in the graph at once, which spares each reader from replaying it.
CONFIGURATION: Any = {"hnsw": {"space": "ip", "sync_threshold": 1}}
GRAPH_HEADER = struct.Struct("<20xQQ")
"""Of hnswlib's header.bin: how many vectors there are, and the bytes of each."""


def blank_unused_room(folder: Path) -> None:
    """For a closed database. hnswlib saves its spare room as it found it in memory, where a
    token or a question may have been. It never uses the lengths for an inner product.
    """
    for header in folder.glob("*/header.bin"):
        count, size = GRAPH_HEADER.unpack_from(header.read_bytes())
        for name, used in ("data_level0.bin", count * size), ("length.bin", 0):
            with header.with_name(name).open("r+b") as file:
                whole = file.seek(0, os.SEEK_END)
                file.truncate(used)
                file.truncate(whole)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Its HTTP client raises plain Exception.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise VectorSearchError(f"Chroma failed: {cause[:200]}.") from error


class Chroma:
    """Built on Chroma's `System`, since its clients have no timeout and share state by path."""

    def __init__(self, **options: Any) -> None:
        # Chroma would read the operator's .env, whatever its encoding.
        options = {"_env_file": None, "anonymized_telemetry": False, **options}
        with _explained():
            self._system = System(Settings(**options))
            self._api = self._system.instance(ServerAPI)  # type: ignore[type-abstract]
            self._system.start()
        self._collections: dict[str, Collection] = {}

    @classmethod
    def embedded(cls, folder: Path) -> "Chroma":
        """Even opening writes to the folder, so no other process may have it open."""
        return cls(
            chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
            is_persistent=True,
            persist_directory=str(folder),
        )

    @classmethod
    def server(cls, url: URL, seconds: float) -> "Chroma":
        from chromadb.api.fastapi import FastAPI  # Slow to import, and only a server needs it.

        chroma = cls(
            chroma_api_impl="chromadb.api.fastapi.FastAPI",
            chroma_server_host=str(url.with_query(None)).rstrip("/"),
            chroma_server_http_port=url.port,
        )
        assert isinstance(chroma._api, FastAPI)
        chroma._api._session.timeout = httpx.Timeout(seconds)
        return chroma

    def close(self) -> None:
        self._system.stop()

    def nearest(self, name: str, vector: NDArray[np.float32], count: int) -> list[int]:
        with _explained():
            found = self._collection(name).query(vector[None], n_results=count, include=[])
        return [int(id_, 16) for id_ in found["ids"][0]]

    def count(self, name: str) -> int:
        """0 for a missing collection."""
        with _explained():
            try:
                return self._collection(name).count()
            except NotFoundError:
                return 0

    def store(
        self,
        name: str,
        keys: NDArray[np.uint64],
        vectors: NDArray[np.float16],
        on_progress: Callable[[int, int], None],
    ) -> None:
        """Makes the collection, new or not, hold exactly these vectors."""
        wanted = {f"{key:016x}": row for row, key in enumerate(keys.tolist())}
        with _explained():
            self._api.get_or_create_collection(name, configuration=CONFIGURATION)
            collection = self._collection(name)
            present = self._ids(name)
            extra = list(present - wanted.keys())
            for start in range(0, len(extra), BATCH):
                collection.delete(extra[start : start + BATCH])
            missing = [id_ for id_ in wanted if id_ not in present]
            for start in range(0, len(missing), BATCH):
                ids = missing[start : start + BATCH]
                collection.add(ids, vectors[[wanted[id_] for id_ in ids]].astype(np.float32))
                on_progress(start + len(ids), len(missing))

    def keys(self, name: str) -> NDArray[np.uint64]:
        with _explained():
            return np.array([int(id_, 16) for id_ in self._ids(name)], np.uint64)

    def drop(self, name: str) -> None:
        self._collections.pop(name, None)
        with _explained(), suppress(NotFoundError):
            self._api.delete_collection(name)

    def _collection(self, name: str) -> Collection:
        if name not in self._collections:
            model = self._api.get_collection(name)
            self._collections[name] = Collection(self._api, model, embedding_function=None)
        return self._collections[name]

    def _ids(self, name: str) -> set[str]:
        pages = range(0, self.count(name), ID_PAGE)
        return {
            id_
            for offset in pages
            for id_ in self._collection(name).get(limit=ID_PAGE, offset=offset, include=[])["ids"]
        }
