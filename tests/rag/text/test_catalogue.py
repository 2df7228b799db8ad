import re
from pathlib import Path
from string import Formatter

import pytest

from rag.text.catalogue import catalogue

ROOT = Path(__file__).parents[3]
SOURCE = "".join(
    path.read_text("utf-8")
    for package in ("citedesk", "bots", "rag")
    for path in (ROOT / package).rglob("*.py")
)


@pytest.mark.parametrize("name", catalogue())
def test_each_phrase_has_english_and_korean_with_the_same_blanks(name):
    wordings = catalogue()[name]
    assert {"en", "ko"} <= wordings.keys()
    blanks = {
        frozenset(field for _, field, *_ in Formatter().parse(text) if field)
        for text in wordings.values()
    }
    assert len(blanks) == 1


def test_every_key_that_the_code_names_is_in_the_catalogue():
    named = re.findall(r"""\bsay\(\s*["'](\w+)["']""", SOURCE)
    assert len(named) > 50
    assert set(named) <= catalogue().keys()
