"""The bot's own words, in the asker's language. They live in catalogue.toml."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """By key, then by language."""
    return tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))


def say(key: str, language: str, /, **values: object) -> str:
    """In English where there is no translation."""
    wordings = catalogue()[key]
    return wordings.get(language, wordings["en"]).format(**values)
