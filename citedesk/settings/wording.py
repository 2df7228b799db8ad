"""Checks `[bot.wording]`, so that a mistake shows at the start and never in a reply."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from string import Formatter

from rag.text.catalogue import catalogue
from rag.text.language import CODES_BY_NAME, LANGUAGE_NAMES

_BRACES = "Write {{ and }} for a brace that is to be shown"


def check_wording(tables: Mapping[str, Mapping[str, str]], identity: Mapping[str, str]) -> None:
    """`identity` has the placeholders that every phrase may use. Raises ValueError."""
    for language, table in tables.items():
        if language not in LANGUAGE_NAMES:
            hint = _hint(CODES_BY_NAME.get(language.lower(), language[:2]), LANGUAGE_NAMES)
            known = ", ".join(LANGUAGE_NAMES)
            raise ValueError(f"wording.{language}: there is no such language.{hint} Use {known}")
        for key, text in table.items():
            try:
                _check_phrase(key, text, identity)
            except ValueError as error:
                raise ValueError(f"wording.{language}.{key}: {error}") from None


def _check_phrase(key: str, text: str, identity: Mapping[str, str]) -> None:
    if key not in catalogue():
        hint = _hint(key, catalogue())
        raise ValueError(f"there is no such key.{hint} `citedesk wording` lists the keys")
    if not text.strip():
        raise ValueError("it is empty. Write the phrase, or take the line out")
    own = {blank for default in catalogue()[key].values() for blank in _placeholders(default)}
    names = {name for name, _ in own}
    for name, form in _placeholders(text):
        if name in identity.keys() - names and not identity[name]:
            raise ValueError(f"{{{name}}} needs `{name}` under [bot]")
        if name not in names | identity.keys():
            known = [f"{{{each}}}" for each in sorted(names | identity.keys())]
            raise ValueError(
                f"there is no placeholder {{{name}}}.{_hint(f'{{{name}}}', known)} "
                f"This phrase takes {', '.join(known)}. {_BRACES}"
            )
        is_date = any(each == name and "%" in default for each, default in own)
        if form and (name, form) not in own and not (is_date and _is_date_format(form)):
            raise ValueError(f"{{{name}{form}}} cannot be filled in. Write {{{name}}}")


def _placeholders(text: str) -> list[tuple[str, str]]:
    """Each one's name, and whatever follows the name."""
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        raise ValueError(f"a brace is not part of a placeholder. {_BRACES}") from None
    return [
        (name, (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else ""))
        for _, name, spec, conversion in parts
        if name is not None
    ]


def _is_date_format(form: str) -> bool:
    return form.startswith(":") and "{" not in form


def _hint(given: str, known: Collection[str]) -> str:
    nearest = get_close_matches(given.lower(), list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""
