import pytest

from ingestion.nesting import Nesting
from ingestion.sources.spec import parse_source
from rag.index.generation import Entry

SITE = "https://help.test"


def nesting(outer, inner, outer_options=None, **options):
    specs = {
        "docs": parse_source(outer, "docs", must_exist=False, **outer_options or {}),
        "staff": parse_source(inner, "staff", must_exist=False, internal=True, **options),
    }
    return Nesting(specs, [name for name, spec in specs.items() if spec.internal])


def entry(doc_id, source="docs", url=None, version=""):
    url = url or (doc_id if "://" in doc_id else "")
    return Entry(source, doc_id, "", url, "", 0, version, "", False)


@pytest.mark.parametrize(
    ("outer", "inner", "inside", "outside"),
    [
        ("docs", "docs/staff", "staff/deep/pay.md", "staffing/pay.md"),
        ("docs", "docs/pay.md", "pay.md", "pay.md.txt"),
        ("docs", "docs/\u1102\u1162\u1107\u116e", "내부/급여.md", "공개/급여.md"),
        (SITE, f"{SITE}/staff", f"{SITE}/staff/pay", f"{SITE}/staffing"),
        (SITE, "http://www.help.test/내부/", f"{SITE}/%EB%82%B4%EB%B6%80", f"{SITE}:8443/내부"),
        (SITE, f"{SITE}/staff/index.html", f"{SITE}/staff/pay.html", f"{SITE}/index.html"),
        (SITE, f"{SITE}/staff.html", f"{SITE}/staff.html", f"{SITE}/refunds.html"),
        (f"zendesk:{SITE}", f"{SITE}/hc/staff", f"{SITE}/hc/staff/1", f"{SITE}/hc/en/1"),
        ("github:a/b", "github:A/B/docs/staff@next", "docs/staff/pay.md", "docs/pay.md"),
        ("github:a/b/docs", "github:a/b/docs/staff", "docs/staff/pay.md", "docs/pay.md"),
        (
            f"confluence:{SITE}",
            f"confluence:{SITE}/wiki/spaces/HR",
            f"{SITE}/wiki/spaces/HR/pages/1",
            f"{SITE}/wiki/spaces/HRX/pages/2",
        ),
    ],
)
def test_what_lies_inside_an_internal_source_is_its_own(outer, inner, inside, outside):
    found = nesting(outer, inner)
    assert [found.owner(entry(one)) for one in (inside, outside)] == ["staff", None]
    assert found.owner(entry(inside, "staff")) is None


def test_symbolic_links_and_corpus_files_are_followed(tmp_path):
    (tmp_path / "docs" / "staff").mkdir(parents=True)
    (tmp_path / "docs" / "pay.md").symlink_to("staff/pay.md")
    (tmp_path / "site").symlink_to("docs")
    (tmp_path / "private").symlink_to("docs/staff")
    found = nesting("site", "private")
    assert found.owner(entry("pay.md")) == "staff"
    assert found.owner(entry("17", version="abc:staff/all.jsonl")) == "staff"
    assert found.owner(entry("staff/17", version="abc:all.jsonl")) is None
    assert nesting("site", "docs").owner(entry("refunds.md")) == "staff"


def test_patterns_share_out_one_place_but_publish_nothing_of_an_inner_one():
    halves = nesting("docs", "docs", include=["staff"])
    assert [halves.owner(entry(one)) for one in ("staff/a.md", "a.md")] == ["staff", None]
    assert nesting("docs", "docs/staff", exclude=["pay.md"]).owner(entry("staff/pay.md"))


def test_the_innermost_source_decides():
    around = nesting("wiki/public", "wiki")
    assert around.owner(entry("a.md")) is None
    assert around.overlaps(["docs"]) == [
        "The internal source staff contains docs, whose documents are public."
    ]
    assert nesting("docs", "docs/hr", {"internal": True}).owner(entry("hr/a.md")) == "staff"
    assert nesting("github:a/b", "github:a/b@next").owner(entry("a.md")) is None
    published = nesting("docs", SITE, {"base_url": f"{SITE}/docs"})
    assert published.owner(entry("a.md", url=f"{SITE}/docs/a")) is None
