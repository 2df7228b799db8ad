"""Reading and changing `.env`."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values, set_key
from dotenv.parser import parse_stream

from rag.errors import UsageError
from rag.text.decoding import read_text


def read_env_file(path: Path) -> dict[str, str]:
    """`dotenv_values` would only warn of a bad line, and leave a token unset."""
    values = {}
    for line in parse_stream(io.StringIO(read_text(path) if path.is_file() else "")):
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
        elif line.key or line.error:
            # The parser counts the blank lines above a setting as its own.
            written = line.original.string
            blank = written.removesuffix(written.lstrip()).count("\n")
            raise UsageError(f"{path}, line {line.original.line + blank}: write it as NAME=value.")
    return values


def update_env_file(path: Path, values: Mapping[str, str]) -> None:
    """Keeps every other line. Afterwards the file is UTF-8, and only its owner may read it."""
    try:
        path.touch(0o600)
        path.chmod(0o600)
        if (utf8 := read_text(path).encode()) != path.read_bytes():
            path.write_bytes(utf8)
        for name, value in values.items():
            is_plain = re.fullmatch(r"[\w.,:/@=+-]*", value)
            set_key(path.resolve(), name, value, "never" if is_plain else "always")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def unquoted(value: str) -> str:
    """kubectl's --from-env-file and docker's --env-file pass a line's quotes on."""
    if not re.fullmatch(r"'.*'|\".*\"", value):
        return value
    return dotenv_values(stream=io.StringIO(f"V={value}"), interpolate=False).get("V", value) or ""
