"""The text of a generation's passages, read by row."""

import json
from pathlib import Path

from rag.index.arrays import map_array
from rag.passage import Passage


class PassageFile:
    def __init__(self, folder: Path) -> None:
        self._text = map_array(folder, "passages")
        self.offsets = map_array(folder, "offsets")

    def __getitem__(self, row: int) -> Passage:
        line = self.encoded(slice(row, row + 1)).tobytes()
        source, doc_id, title, text, headings, url, position = json.loads(line)
        return Passage(source, doc_id, title, text, tuple(headings), url, position)

    def encoded(self, rows: slice) -> memoryview:
        return self._text[self.offsets[rows.start] : self.offsets[rows.stop]].data


def encode_passage(p: Passage) -> bytes:
    fields = [p.source, p.doc_id, p.title, p.text, p.headings, p.url, p.position]
    return json.dumps(fields, ensure_ascii=False).encode(errors="surrogatepass")


def vector_key(passage: Passage) -> int:
    """Equal for passages that would get the same vector."""
    return int(passage.digest[:16], 16)
