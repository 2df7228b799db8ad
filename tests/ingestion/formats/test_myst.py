import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.formats.content import links_from
from ingestion.formats.markdown import read_markdown
from ingestion.sources.base import Document, Private, SourceSpec
from ingestion.sources.folder import FolderSource
from ingestion.sources.limits import Limits

SITE = "https://docs.example"
FILES = {
    "conf.py": "extensions = ['myst_parser']\nexclude_patterns = ['wip-*.md']",
    "wip-plans.md": "# Not yet announced",
    "part.inc": "Before\n<!-- cut -->\nUp to {guilabel}`Five`.",
    "setup.md": "# First steps\n\nPlug it in.",
    "app.py": "x = 1\ny = 2\nz = 3\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        for name, content in {**FILES, "page.md": text}.items():
            (tmp_path / name).write_text(content)
        source = FolderSource(SourceSpec("docs", str(tmp_path), base_url=SITE), Limits())
        return {finding.id: finding for finding in source.read({})}

    return read


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("(start)=\n% ask sales\nText, 5% off", "Text, 5% off"),
        ("See {ref}`the limits <limits>`, {pep}`8`.", "See the limits, PEP 8."),
        ("{menuselection}`File --> Save`, $40{sup}`1`", "**File → Save**, $40¹"),
        ("{func}`~fern.grow` reads {file}`a_b.txt`", "`grow` reads `a_b.txt`"),
        ("`/users/{id}` and `x`", "`/users/{id}` and `x`"),
        ("```{warning} It stops\nat once.\n```", "**Warning:**\nIt stops\nat once."),
        (":::{versionadded} 2.0\n:::", "**Added in version 2.0**"),
        (
            "````{tab} Mac\n:sync: mac\n```{code-block} sh\n% go\n```\n````",
            "**Mac**\n\n```sh\n% go\n```",
        ),
        ("Text\n```{toctree}\n:hidden:\nother\n```", "Text"),
        (
            "```{list-table}\n:header-rows: 1\n* - Plan\n  - Seats\n* - Pro\n  - 5\n```",
            "| Plan | Seats |\n| --- | --- |\n| Pro | 5 |",
        ),
        ("```{include} part.inc\n:start-after: <!-- cut -->\n```", "Up to **Five**."),
        ('{% include-markdown "part.inc" end="<!-- cut -->" %}', "Before"),
        ("```{literalinclude} app.py\n---\nlines: 2-2\n---\n```", "```py\ny = 2\n```"),
        ("> A\n> % ask sales\n\n- % later\n- B", "> A\n\n- B"),
        ("Read [](setup.md).", f"Read [First steps]({SITE}/setup.html)."),
        ("Read <project:#limits>.", f"Read [limits]({SITE}/page.html#limits)."),
        ("```{py:function} grow(cm)\nGrows it.\n```", "**grow(cm)**\nGrows it."),
        (
            '```{csv-table}\n:header: "Plan", "Seats"\n\nPro, "5, or more"\n```',
            "| Plan | Seats |\n| --- | --- |\n| Pro | 5, or more |",
        ),
        ("```{shell-session}\ngo\n```", "```shell-session\ngo\n```"),
    ],
)
def test_a_page_reads_as_sphinx_shows_it(read, source, shown):
    assert read(source)["page.md"].text == shown


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("```{todo}\nsecret\n```", "a note for the authors"),
        (":::{only} staff\nsecret\n:::", "it is for another build"),
        ("```{note}\n:class: internal\nsecret", "not shown to every visitor"),
        (":::{div} d-none\nsecret\n:::", "not shown to every visitor"),
        (":::{card} A\n:class-card: sd-d-none\nsecret\n:::", "not shown to every visitor"),
        ("```{eval-rst}\n.. secret\n```", "reStructuredText is read only in .rst files"),
        ("```{include} ../secret.md\n```", "it lies outside the source"),
        ("```{literalinclude} app.py\n:pyobject: go\n```", "its options are not supported"),
    ],
)
def test_what_is_left_out_is_listed(read, source, reason):
    findings = read(f"Text\n\n{source}")
    assert findings.pop("page.md").text == "Text"
    assert reason in [one.reason for one in findings.values() if not isinstance(one, Document)]


def test_a_directive_counts_in_a_quotation_and_a_list_item(read):
    source = "> ```{todo}\n> secret\n> ```\n\n- ```{note}\n  Free.\n  ```"
    text = read(source)["page.md"].text
    assert "secret" not in text and text.endswith("- **Note:**\n  Free.")


def test_an_excluded_page_stays_out(read):
    findings = read("See [](wip-plans.md).")
    assert "announced" not in findings["page.md"].text
    assert findings["wip-plans.md"] == Private("wip-plans.md", "excluded in conf.py")


def test_without_a_configuration_only_a_page_that_uses_myst_has_its_comments():
    example = "````md\n```{note}\nA\n```\n````\n\n% of seats"
    assert read_markdown(example, links_from("")).text == example
    assert read_markdown("% draft\nSee {ref}`limits`", links_from("")).text == "See limits"


PIECES = ["```{note}", ":::{tab} A", "```{list-table}", "```", ":::", "---", "* - a", ":x: y", "`"]


@given(st.lists(st.sampled_from([*PIECES, "{ref}`a <b>`", "% c", ""]), max_size=15))
def test_any_mix_of_directives_keeps_the_text_above_it(lines):
    text = read_markdown("See {ref}`this`\n\n" + "\n".join(lines), links_from("")).text
    assert text.startswith("See this")
    assert not set(text) & set("\ufdd0\ufdd1\ufdd2")
