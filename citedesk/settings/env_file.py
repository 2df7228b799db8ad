"""Reading and changing `.env`."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from rag.errors import UsageError
from rag.files.text import read_text


def read_env_file(path: Path) -> dict[str, str]:
    return {
        line.key.upper(): line.value for line in _lines(path) if line.key and line.value is not None
    }


def update_env_file(path: Path, values: Mapping[str, str]) -> None:
    """Keeps every other line. The file is replaced whole, and only its owner may read it."""
    kept = [line.original.string for line in _lines(path) if (line.key or "").upper() not in values]
    text = "".join(kept).rstrip("\n") + "\n"
    text += "".join(f"{name}={_quoted(value)}\n" for name, value in values.items())
    path = path.resolve()
    try:
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=path.name)
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text.lstrip("\n"))
        Path(draft).replace(path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def _lines(path: Path) -> list[Binding]:
    lines = list(parse_stream(io.StringIO(read_text(path) if path.is_file() else "")))
    for line in lines:
        written = line.original.string
        if line.error or (line.key and line.value is None):
            # The parser counts the blank lines above a setting as its own.
            blank = written[: len(written) - len(written.lstrip())].count("\n")
            raise UsageError(f"{path}, line {line.original.line + blank}: write it as NAME=value.")
    return lines


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w.,:/@=+-]*", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
