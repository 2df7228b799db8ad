"""The optional `citedesk.toml`."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from rag.errors import UsageError
from rag.text.decoding import read_text

SECTIONS = ("sources", "channels", "tools")
T = TypeVar("T")


def read_section(path: Path, name: str, shape: type[T]) -> T:
    """The table `name` checked against `shape`; a missing file or table is an empty table."""
    try:
        return TypeAdapter(shape).validate_python(_read(path).get(name, {}))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in (name, *problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            cause = "there is no such option"
        raise UsageError(f"{path}: {key}: {cause}.") from None


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    for name in tables:
        if name not in SECTIONS:
            raise UsageError(f"{path}: unknown table [{name}]. Use {', '.join(SECTIONS)}.")
    return tables
