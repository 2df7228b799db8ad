"""The documents agree with the code."""

import re
from pathlib import Path

import pytest

from citedesk.reference import generated_files
from citedesk.settings import Settings, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_generated_files_are_current():
    for path, text in generated_files(ROOT).items():
        assert path.read_text("utf-8") == text, "Run `python -m citedesk.reference`."


def test_the_example_settings_are_the_defaults():
    example = (ROOT / ".env.example").read_text("utf-8")
    Path(".env").write_text(re.sub(r"(?m)^#(?=\w+=)", "", example), "utf-8")
    assert all(field.description for field in Settings.model_fields.values())
    assert load_settings({}) == load_settings({}, env_file=None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages_name_only_real_settings_and_files(page):
    text = page.read_text("utf-8")
    settings = {field.alias for field in Settings.model_fields.values()}
    assert set(re.findall(r"CITEDESK_[A-Z_]*[A-Z]\b", text)) <= settings
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", text)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_architecture_page_names_every_package():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    tops = [ROOT / name for name in ("citedesk", "bots", "ingestion", "rag")]
    packages = {f"{p.parent.relative_to(ROOT)}/" for top in tops for p in top.glob("*/__init__.py")}
    named = set(re.findall(r"`((?:citedesk|bots|ingestion|rag)/[\w./]+)`", text))
    assert packages <= named
    assert [path for path in named if not (ROOT / path).exists()] == []
