"""The optional `citedesk.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, StringConstraints, TypeAdapter, ValidationError, model_validator

from citedesk.settings.wording import check_wording
from rag.errors import UsageError
from rag.text.catalogue import Wording
from rag.text.decoding import read_text

SECTIONS = ("bot", "sources", "channels", "tools")
T = TypeVar("T")


class BotTable(BaseModel, extra="forbid", frozen=True):
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=35)] = ""
    """What the bot calls itself. The limit is Slack's, for an app's name."""
    company: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = ""
    instructions: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)] = ""
    """House rules for the chat model."""
    hours: str = ""
    """When staff answer."""
    escalate: tuple[
        Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...
    ] = ()
    """The subjects that call a person as well."""
    wording: dict[str, dict[str, str]] = {}
    """By language, then by the catalogue's key."""

    @model_validator(mode="after")
    def _wording_can_be_said(self) -> Self:
        check_wording(self.wording, {"name": self.name, "company": self.company})
        return self


def read_wording(path: Path) -> Wording:
    bot = read_bot(path)
    replaced: dict[str, dict[str, str]] = {}
    for language, table in bot.wording.items():
        for key, text in table.items():
            replaced.setdefault(key, {})[language] = text
    return Wording(bot.name, bot.company, replaced)


def read_bot(path: Path) -> BotTable:
    return read_section(path, "bot", BotTable)


def read_section(path: Path, name: str, shape: type[T]) -> T:
    """The table `name` checked against `shape`; a missing file or table is an empty table."""
    return _checked(path, name, shape, _read(path))


def update_table(path: Path, table: Sequence[str], values: Mapping[str, object]) -> None:
    """Keeps every other line and comment, and writes nothing that `[bot]` would refuse."""
    import tomlkit

    _read(path)
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    inside: Any = document
    for name in table:
        inside = inside.setdefault(name, {})
    inside.update(values)
    _checked(path, "bot", BotTable, document.unwrap())
    try:
        path.write_text(document.as_string(), "utf-8", newline="")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def _checked(path: Path, name: str, shape: type[T], tables: Mapping[str, Any]) -> T:
    try:
        return TypeAdapter(shape).validate_python(tables.get(name, {}))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in (name, *problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            cause = "there is no such option"
        elif problem["type"] == "dict_type" and problem["loc"][:1] == ("wording",):
            cause = "phrases go in a table for their language, such as [bot.wording.en]"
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
