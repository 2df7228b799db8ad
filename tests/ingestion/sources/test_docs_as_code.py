import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.chunking import split
from ingestion.formats.content import Unreadable, links_from
from ingestion.formats.files import Files
from ingestion.formats.markdown import read_markdown
from ingestion.nesting import Nesting
from ingestion.sources.base import Document, Private, Skipped, Unchanged
from ingestion.sources.spec import parse_source
from rag.claims.check import check_claims
from rag.index.generation import Entry
from rag.text.terms import terms

BASE = "https://example.com/docs"


@pytest.fixture
def site(tmp_path, read_source):
    def read(files, below="", **options):
        for name, text in files.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_text(text)
        return read_source(str(tmp_path / "site" / below), base_url=BASE, **options)

    return read


def texts(reading):
    return {name: document.text for name, document in reading.documents.items()}


def clean(text):
    return read_markdown(text, links_from(f"{BASE}/page")).text


MEANINGS = {
    "raised": ("$7<sup>2</sup>, 2^10^, 1<sup>st</sup>, x<sup>a</sup>", "$7², 2¹⁰, 1st, x^(a)"),
    "lowered": ("CO<sub>2</sub> and H~2~O, 3~5일/7~9일", "CO₂ and H₂O, 3~5일/7~9일"),
    "struck": ("<s>$9</s> {--$8--} {~~$7~>$6~~}", "~~$9~~ ~~$8~~ ~~$7~~ $6"),
    "struck sentences": ("~~It is free. Call us.~~", "~~It is free.~~ ~~Call us.~~"),
    "footnotes": ("A[^a] B[^2]\n\n[^a]: One\n    more.\n[^2]: Two.", "A (One more.) B (Two.)"),
    "keys": ("Press ++cmd+page-up++ in C++ or C++", "Press Cmd+Page Up in C++ or C++"),
    "emoji": ("| :white_check_mark: | :x: | 10:100:5 |", "| ✅ | ❌ | 10:100:5 |"),
    "icons in cells": (
        '| <Icon icon="circle-check" /> | <i class="bi bi-x-lg"></i> | :material-check: |',
        "| ✓ | ✗ | ✓ |",
    ),
    "images in cells": ('| ![Included](a.png) | <img src="tick.svg"> |', "| Included | ✓ |"),
    "icons in prose": (
        "## :material-cog: Setup\nClick ![Share](s.png), then :octicons-gear-24:.",
        "##  Setup\nClick (Share), then (gear icon).",
    ),
    "links in cells": (
        '<table><tr><th>A</th><th>C</th><th data-hidden>B</th></tr><tr><td><a href="x">y</a></td>'
        "<td>d</td><td>z</td></tr></table>",
        f"| A | C |\n| --- | --- |\n| [y]({BASE}/x) | d |",
    ),
    "code titles": ("```sh [yarn]\nyarn\n```", "**yarn**\n```sh\nyarn\n```"),
    "code tabs": (
        '{{< tab header="Mac" lang="sh" >}}\n# first\n{{< /tab >}}',
        "**Mac**\n```sh\n# first\n```",
    ),
    "fields": (
        '<ParamField query="size" default={20} required>Rows.</ParamField>',
        "**size** (default: 20, required) Rows.",
    ),
    "no sentence": ('<BuyButton tier="gold" color="red" />', "**Buy button** (tier: gold)"),
    "named blocks": ("<EnterpriseOnly>SSO.</EnterpriseOnly>", "**Enterprise only** SSO."),
    "steps": ('<Steps>\n<Step title="Open">\nIt.\n</Step>\n</Steps>', "**1. Open**\nIt."),
    "anonymous branch": ("{% if visitor.claims.pro %}A{% else %}B{% endif %}", "B"),
    "known condition": ("---\nv: 2\n---\n{% if page.v == 2 %}v{{ page.v }}{% endif %}", "v2"),
    "captures": ("{% capture a %}B{% endcapture %}A{{ a | markdownify }}", "AB"),
    "constants": ("export const fee = '$3'\n\nPay {fee}.", "Pay $3."),
    "a price from a variable": (
        "---\nfee: 4\n---\nexport const b = 5\n\n${{ page.fee }} ${b} ${{ site.x }} ${{ env.KEY }}",
        "$4 $5 $[…] ${{ env.KEY }}",
    ),
    "a linked mark": ("~$8~ $5<sup>[1](#note)</sup>, ~5 or ~6", "~~$8~~ $5¹, ~5 or ~6"),
    "imported icons": ('| <FaIcon icon={faCheck} /> | {{< icon "xmark" >}} |', "| ✓ | ✗ |"),
    "an internal admonition": ("A\n\n!!! internal\n\n    B\n\n    C\n\nD", "A\n\nD"),
    "for people": ('<Visibility for="humans">Hello.</Visibility>', "Hello."),
}


@pytest.mark.parametrize(("source", "expected"), MEANINGS.values(), ids=MEANINGS)
def test_meaning_survives(source, expected):
    assert clean(source) == expected


def test_a_footnote_mark_is_no_digit_and_a_struck_price_is_no_fact():
    assert "40" in terms("$40¹") and "401" not in terms("$40¹")
    page = "A locker costs ~~$9~~ $40¹ a month."
    drafts = [page, *(f"A locker costs {price} a month." for price in ("$40", "$401", "$9"))]
    assert [check_claims(draft, [page]).supported for draft in drafts] == [True, True, False, False]


HIDING = [
    ("{% if visitor.claims.staff %}", "{% endif %}"),
    ("{% unless site.unknown %}", "{% endunless %}"),
    ('<Visibility for="agents">', "</Visibility>"),
    ('<Section groups={["staff"]}>', "</Section>"),
    ("{{ if .Site.Params.staff }}", "{{ end }}"),
    ("<InternalOnly>", "</InternalOnly>"),
    ('<div style="display: none">', "</div>"),
    ("{{% internal %}}", "{{% /internal %}}"),
    ("\n:::internal\n", "\n:::\n"),
    ("{user.isStaff && <p>", "</p>}"),
]
SHOWING = [("<div>", "</div>"), ("\n:::note\n", "\n:::\n"), ("{% if true %}", "{% endif %}")]


@given(st.lists(st.sampled_from(HIDING + SHOWING), max_size=4))
def test_a_block_for_some_visitors_is_left_out_and_listed_however_it_is_nested(blocks):
    text = "zebra"
    for opening, closing in blocks:
        text = (
            f"{opening}zebra {text} zebra{closing}" if text != "zebra" else opening + text + closing
        )
    content = read_markdown(f"Before\n\n{text}\n\nAfter", links_from(""))
    is_hidden = any(block in HIDING for block in blocks)
    assert content.text.startswith("Before") and content.text.endswith("After")
    assert bool(content.left_out) == is_hidden
    if not is_hidden or blocks[-1] in HIDING:
        assert ("zebra" in content.text) != is_hidden


@pytest.mark.parametrize(
    ("fields", "is_public"),
    [
        *((line, False) for line in ("unlisted: true", "hidden: yes", "internal: true")),
        *((line, False) for line in ("groups: [staff]", "status: In review", "public: false")),
        *((line, False) for line in ("date: 2999-01-01 09:00:00 +0900", "expiryDate: 2001-01-01")),
        *((line, False) for line in ("visibility: [public, staff]", "build: {render: never}")),
        *((line, True) for line in ("status: new", "hide: [toc]", "draft: false", "groups: []")),
        *((line, True) for line in ("published: 2001-01-01", "expiryDate: 2999-01-01")),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_front_matter_says_who_may_read(site, name, fields, is_public):
    reading = site({name: f"---\n{fields}\n---\n<p>Text</p>"})
    assert texts(reading) == ({name: "Text"} if is_public else {})
    assert bool(reading.reasons(Private)) != is_public


def test_a_page_that_expires_is_read_at_every_sync(site):
    first = site({"a.md": "---\nexpiryDate: 2999-01-01\n---\nText", "b.md": "Text"})
    assert list(site({}, after=first).documents) == ["a.md"]


NAVIGATION = {"navigation": {"groups": [{"pages": ["a"]}, {"hidden": True, "pages": ["x/b"]}]}}


@pytest.mark.parametrize(
    "files",
    [
        {".mintignore": "x/"},
        {"docs.json": json.dumps(NAVIGATION)},
        {"mkdocs.yml": "docs_dir: .\ndraft_docs: |\n  x/\n  !a.md"},
        {"mkdocs.yml": "docs_dir: .", "x/.meta.yml": "draft: true"},
        {"_config.yml": "exclude: [x]"},
        {"_config.yml": "defaults: [{scope: {path: x}, values: {published: false}}]"},
        {"hugo.toml": "ignoreFiles = ['x/.*\\.md$']"},
        {"x/_index.md": "---\ncascade: {draft: true}\n---"},
        {".vitepress/config.ts": "export default { srcExclude: ['**/b.md'] }"},
        {"docusaurus.config.js": "docs: { exclude: ['x/**'] }"},
        {"SUMMARY.md": "# Summary\n\n* [A](a.md)"},
    ],
)
def test_what_a_site_does_not_publish_is_withdrawn_even_from_an_include(site, files):
    first = site({"a.md": 'Open\n\n{% include "x/b.md" %}', "x/b.md": "Secret"})
    assert texts(first)["a.md"] == "Open\n\nSecret"
    second = site(files, after=first)
    assert texts(second) == {"a.md": "Open"} and "x/b.md" in second.reasons(Private)
    assert "not public" in second.reasons(Skipped)["a.md, include x/b.md"]


def test_a_configuration_above_the_source_excludes_but_brings_no_text(site):
    files = {"mkdocs.yml": "exclude_docs: b.md\nextra: {key: K}", "docs/b.md": "Secret"}
    files |= {"docs/a.md": 'A {{ key }}\n\n--8<-- "mkdocs.yml"'}
    assert texts(site(files, below="docs")) == {"a.md": "A […]"}


@pytest.mark.parametrize(
    ("page", "partial"),
    [
        ("import P from './_p.mdx'\n\n<P />", "_p.mdx"),
        ('<Snippet file="p.mdx" />', "snippets/p.mdx"),
        ('--8<-- "includes/p.md"', "includes/p.md"),
        ("--8<--\nincludes/p.md\n--8<--", "includes/p.md"),
        ('{% include ".gitbook/includes/p.md" %}', ".gitbook/includes/p.md"),
        ("{% include p.html %}", "_includes/p.html"),
        ("<!--@include: ./parts/p.md-->", "parts/p.md"),
        ('{{% readfile file="/shared/p.md" %}}', "shared/p.md"),
    ],
)
def test_an_include_stands_in_its_page_and_a_change_to_it_is_read(site, page, partial):
    first = site({"a.mdx": page, partial: "Ten days."})
    assert texts(first) == {"a.mdx": "Ten days."}
    again = site({}, after=first)
    assert len(again.of(Unchanged)) == 1 and not again.documents
    assert texts(site({partial: "Two days."}, after=first)) == {"a.mdx": "Two days."}


def test_includes_take_values_sections_and_code(site):
    files = {
        "_config.yml": "fee: $4",
        "a.md": '{% include n.md who="Kids" %}\n\n1. Do:\n\n   --8<-- "_s.md:b"\n\n<<< @/c.py',
        "_includes/n.md": "{{ include.who }} pay {{ site.fee }}.",
        "_s.md": "No\n<!-- --8<-- [start:b] -->\nOne\ntwo\n<!-- --8<-- [end:b] -->\nNo",
        "c.py": "# go",
    }
    assert texts(site(files)) == {
        "a.md": "Kids pay $4.\n\n1. Do:\n\n   One\n   two\n\n```py\n# go\n```"
    }


def test_an_include_that_may_not_be_read_is_listed(site, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "out.md").write_text("Secret")
    (tmp_path / "site" / "link.md").symlink_to("../out.md")
    (tmp_path / "site" / "env.cfg").symlink_to(".env")
    reasons = {
        "../out.md": "outside",
        "link.md": "symbolic link",
        ".env": "not public",
        "env.cfg": "not public",
        "draft.md": "not public",
        "staff/pay.md": "not public",
        "a.md": "itself",
        "none.md": "no such file",
    }
    page = "Open\n" + "".join(f'\n--8<-- "{name}"\n' for name in reasons)
    files = {
        ".env": "Secret",
        "draft.md": "---\ndraft: true\n---\nSecret",
        "staff/pay.md": "Secret",
    }
    reading = site(files | {"a.md": page}, exclude=["staff"])
    assert texts(reading) == {"a.md": "Open"}
    for name, reason in reasons.items():
        assert reason in reading.reasons(Skipped)[f"a.md, include {name}"]


def test_the_partial_of_a_draft_is_no_page_but_an_unused_name_is(site):
    files = {"a.md": '---\ndraft: true\n---\n--8<-- "shared/p.md"', "shared/p.md": "Secret"}
    assert texts(site(files | {"snippets/use.md": "Text"})) == {"snippets/use.md": "Text"}


def test_a_page_that_includes_an_internal_file_is_internal(site, tmp_path):
    page = site({"a.md": '--8<-- "staff/p.md"', "staff/p.md": "Secret"}).documents["a.md"]
    specs = {
        "docs": parse_source(str(tmp_path / "site"), "docs"),
        "staff": parse_source(str(tmp_path / "site/staff"), "staff", internal=True),
    }
    entry = Entry("docs", "a.md", "", "", "", 0, page.version, "", False)
    assert Nesting(specs, ["staff"]).owner(entry) == "staff"


def test_a_repository_has_includes_too(github, read_source):
    files = {"docs/a.md": '--8<-- "_p.md"\n--8<-- "../out.md"', "docs/_p.md": "In", "out.md": "Out"}
    github.add("acme/site", files | {"mkdocs.yml": "exclude_docs: b.md", "docs/b.md": "Secret"})
    reading = read_source("github:acme/site/docs", env=github.environment)
    assert texts(reading) == {"docs/a.md": "In"}


def test_includes_that_multiply_are_bounded():
    def load(path):
        return "x" + f'\n--8<-- "{int(path[:-3]) + 1}.md"' * 9

    content = read_markdown(load("0.md"), links_from(""), Files("0.md", load))
    assert content.text.count("x") <= 2001
    assert any("over 2,000 includes" in reason for _, reason in content.left_out)
    with pytest.raises(Unreadable, match="too large"):
        clean(f"---\na: {'x' * 10_000}\n---\n" + "{{ page.a }}" * 600)


@pytest.mark.parametrize(
    ("files", "link", "expected"),
    [
        ({"b/c.md": "C"}, "/b/c#x", f"{BASE}/b/c#x"),
        ({"b/c.md": "C"}, "/docs/b/c", f"{BASE}/b/c"),
        ({}, "/pricing", "https://example.com/pricing"),
        ({"b/c.md": "---\nslug: /see\n---\nC"}, "../b/c.md", f"{BASE}/see"),
        ({"docusaurus.config.js": "", "02-b/01-c.md": "C"}, "../02-b/01-c.md", f"{BASE}/b/c"),
        ({"mkdocs.yml": "docs_dir: g", "g/c.md": "C"}, "../c/", f"{BASE}/c"),
        ({"b/c.md": "C"}, '{{< ref "/b/c" >}}', f"{BASE}/b/c"),
        ({"b/c.md": "C"}, "{{ site.baseurl }}{% link b/c.md %}", f"{BASE}/b/c"),
    ],
)
def test_a_link_leads_to_the_published_page(site, files, link, expected):
    assert texts(site(files | {"g/a.md": f"[x]({link})"}))["g/a.md"] == f"[x]({expected})"


@given(st.lists(st.tuples(st.integers(1, 400), st.booleans()), min_size=1, max_size=4))
def test_a_label_stays_with_all_of_its_code_or_steps(tabs):
    source = ""
    for at, (length, is_code) in enumerate(tabs):
        lines = f"    - run{at}\n" * length
        source += f'=== "Tab {at}"\n\n' + (f"    ```\n{lines}    ```\n" if is_code else lines)
    for passage in split("docs", Document("a.md", "A", clean(source))):
        assert set(re.findall(r"run(\d)", passage.text)) == set(
            re.findall(r"Tab (\d)", passage.text)
        )
