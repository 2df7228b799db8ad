"""The bot's own words, in the asker's language: catalogue.toml's, or else the operator's."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """The defaults, by key, then by language."""
    return tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True, slots=True)
class Wording:
    """What an operator has made their own."""

    name: str = ""
    company: str = ""
    replaced: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By key, then by language."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Holds for this task and for those that it starts, so two bots can share a process."""
        token = _IN_USE.set(self)
        try:
            yield
        finally:
            _IN_USE.reset(token)


_DEFAULT = Wording()
_IN_USE = ContextVar("wording", default=_DEFAULT)


def wording() -> Wording:
    return _IN_USE.get()


def phrases(key: str) -> dict[str, str]:
    """Those in use, by language, with their placeholders; none for an unknown key."""
    return {**catalogue().get(key, {}), **wording().replaced.get(key, {})}


def is_replaced(key: str, language: str) -> bool:
    """Whether `say` gives the operator's words."""
    return (language if language in phrases(key) else "en") in wording().replaced.get(key, {})


def say(key: str, language: str, /, **values: object) -> str:
    """In English where there is no translation."""
    own, found = wording(), phrases(key)
    if not found:
        raise KeyError(key)
    values = {"name": own.name, "company": own.company, **values}
    return found.get(language, found["en"]).format(**values)
