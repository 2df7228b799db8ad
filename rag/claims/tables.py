"""A table's cells as sentences, since a row means nothing without its header."""

import re

from rag.text.markdown import blocks, cells, unmarked

_YES = re.compile(
    r"(?:[✓✔✅☑○Oo]|yes|included|supported|available|예|지원|가능|포함|제공)\W*", re.I
)
_NO = re.compile(
    r"(?:[✗✘✕×❌Xx—–-]|no|not \w+|n/a|아니[요오]|미지원|불가|불가능|미포함|미제공)\W*", re.I
)
_SENTENCES = {
    "en": (
        "{row} is available with {column}.",
        "{row} is not available with {column}.",
        "For {row}, {column} is {value}.",
    ),
    "ko": (
        "{column}에서 {row} 지원됩니다.",
        "{column}에서 {row} 지원되지 않습니다.",
        "{row} {column}: {value}입니다.",
    ),
}


def cell_sentences(markdown: str, language: str) -> dict[str, list[str]]:
    """For each row as it is written. A header has none."""
    yes, no, other = _SENTENCES.get(language, ("{row}, {column}: {value}.",) * 3)
    found: dict[str, list[str]] = {}
    for table in (block for block in blocks(markdown) if block.kind == "table"):
        header, _, *rows = (line.strip() for line in table.text.split("\n"))
        found[header], (_, *columns) = [], cells(unmarked(header))
        for row in rows:
            name, *values = cells(unmarked(row))
            said = [
                (yes if _YES.fullmatch(value) else no if _NO.fullmatch(value) else other).format(
                    row=name, column=column, value=value.rstrip(".")
                )
                for column, value in zip(columns, values, strict=False)
                if value
            ]
            found[row] = said or [name]
    return found
