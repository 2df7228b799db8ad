import json
import os
import unicodedata
from pathlib import Path

import pytest

from ingestion.sources.base import Failed, Gone, Private, Skipped, Unchanged

BASE = "https://example.com/docs"


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def corpus(*records):
    return "\n".join(r if isinstance(r, str) else json.dumps(r) for r in records)


def test_every_file_is_read_or_listed_with_its_reason(docs, read_source):
    files = {
        "a/Refund_policy.TXT": "7 days",
        "b.mdx": "# B\nText",
        "title.md": "# Only",
        "old.doc": "x",
    }
    write(
        docs,
        files | {"next.md": "---\ndraft: true\n---\nSoon", ".git/x.md": "x", "~$lock.docx": "x"},
    )
    os.mkfifo(docs / "pipe.md")
    reading = read_source(docs)
    assert {key: d.title for key, d in reading.documents.items()} == {
        "a/Refund_policy.TXT": "Refund policy",
        "b.mdx": "B",
    }
    assert reading.reasons(Private) == {"next.md": "draft"}
    assert reading.reasons(Skipped) == {
        "old.doc": "not a supported format; save it as DOCX",
        "pipe.md": "not a regular file",
        "title.md": "empty",
    }


@pytest.mark.parametrize(
    ("name", "front", "url"),
    [
        ("a/b c.md", "", "/a/b%20c"),
        ("a/index.mdx", "", "/a/"),
        ("README.md", "", "/"),
        ("a/b.md", "slug: /", "/"),
        ("a/b.md", "slug: other", "/a/other"),
        ("a/b.md", "permalink: /x/y/", "/x/y/"),
        ("a/b.txt", "", "/a/b.txt"),
    ],
)
def test_a_base_url_links_to_the_published_page(docs, read_source, name, front, url):
    write(docs, {name: f"---\n{front}\n---\nText"})
    assert read_source(docs, base_url=f"{BASE}/").documents[name].url == BASE + url


def test_links_between_files_lead_to_their_pages(docs, read_source):
    write(docs, {"a/b.md": "[c](../c.md#top) [d](d/index.md) [e](/pricing)"})
    assert read_source(docs, base_url=BASE).documents["a/b.md"].text == (
        f"[c]({BASE}/c#top) [d]({BASE}/a/d/) [e](https://example.com/pricing)"
    )


def test_a_file_is_read_again_only_if_it_or_its_options_changed(docs, read_source):
    write(docs, {"a.md": "7 days", "b.md": "Text"})
    first, before = read_source(docs), (docs / "a.md").stat()
    write(docs, {"a.md": "9 days"})
    os.utime(docs / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    second = read_source(docs, after=first)
    assert list(second.documents) == ["a.md"] and second.of(Unchanged) == [Unchanged("b.md")]
    assert len(read_source(docs, after=second, base_url=BASE).documents) == 2


def test_a_file_that_became_unreadable_is_a_failure(docs, read_source):
    write(docs, {"a.md": "Text"})
    first = read_source(docs)
    write(docs, {"a.md": "x" * 2**20, "b.md": "x" * 2**20})
    second = read_source(docs, after=first, env={"CITEDESK_MAX_FILE_MB": "0.5"})
    assert second.findings == [
        Failed("a.md", "too large (over 0.5 MB)"),
        Skipped("b.md", "too large (over 0.5 MB)"),
    ]


def test_a_folder_that_cannot_be_listed_is_not_an_empty_one(docs, read_source, monkeypatch):
    write(docs, {"a.md": "Text", "locked/b.md": "Text"})
    assert "No such file" in read_source(docs / "unmounted").error

    def iterdir(folder, usual=Path.iterdir):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return usual(folder)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    reading = read_source(docs)
    assert list(reading.documents) == ["a.md"]
    assert reading.incomplete == ["cannot read locked: Permission denied"]


def test_symbolic_links_do_not_lead_out(docs, tmp_path, read_source):
    write(tmp_path, {"private/pay.md": "Salaries", "docs/a.md": "Text"})
    links = {
        "out.md": "../private/pay.md",
        "out": "../private",
        "loop": ".",
        "in.md": "a.md",
        "x.md": "x.md",
    }
    for name, target in links.items():
        (docs / name).symlink_to(target)
    (tmp_path / "alias").symlink_to(docs)
    reading = read_source(tmp_path / "alias")
    assert list(reading.documents) == ["a.md", "in.md"]
    assert set(reading.reasons(Skipped)) == {"out.md", "out", "loop"}


def test_korean_file_names_from_macos_and_windows(docs, read_source):
    write(
        docs,
        {
            unicodedata.normalize("NFD", "환불.md"): "글",
            os.fsdecode("배송.md".encode("cp949")): "글",
        },
    )
    assert set(read_source(docs).documents) == {"환불.md", "배송.md"}


def test_patterns(docs, read_source):
    write(docs, dict.fromkeys(["a.md", "b.txt", "old/c.md", "x/old/d.md", "gold/e.md"], "Text"))
    assert list(read_source(docs, include=["**/*.md"], exclude=["old"]).documents) == [
        "a.md",
        "gold/e.md",
    ]
    assert list(read_source(docs, include=["/old/"]).documents) == ["old/c.md"]


def test_one_file_by_id_path_or_address(docs, read_source):
    write(docs, {"a.md": "Text", "b/c.md": "Text"})
    first = read_source(docs, base_url=BASE)
    for only in ("b/c.md", str(docs / "b/c.md"), f"{BASE}/b/c#part"):
        assert [found.id for found in read_source(docs, base_url=BASE, only=only).findings] == [
            "b/c.md"
        ]
    (docs / "a.md").unlink()
    assert read_source(docs, after=first, only="a.md").findings == [Gone("a.md")]


def test_a_corpus_has_a_document_on_each_line(docs, read_source):
    one = {"id": 1, "title": "One", "text": "[two](two)", "url": f"{BASE}/one"}
    write(
        docs,
        {
            "c.jsonl": corpus(
                one, {"id": "b", "text": "Text"}, {"id": "b", "text": "Again"}, {"id": "c"}
            )
        },
    )
    reading = read_source(docs / "c.jsonl")
    assert [(d.id, d.title, d.text, d.url) for d in reading.documents.values()] == [
        ("1", "One", f"[two]({BASE}/two)", f"{BASE}/one"),
        ("b", "", "Text", ""),
    ]
    assert list(reading.reasons(Skipped)) == ["c.jsonl, line 3", "c.jsonl, line 4"]


def test_a_damaged_corpus_loses_no_document(docs, read_source):
    lines = [{"id": key, "text": "Text"} for key in "ab"]
    write(docs, {"c.jsonl": corpus(*lines)})
    first = read_source(docs)
    write(docs, {"c.jsonl": corpus(lines[0], '{"id": "b", "te')})
    second = read_source(docs, after=first)
    assert second.of(Unchanged) == [Unchanged("a")] and list(second.reasons(Failed)) == ["b"]
    (docs / "c.jsonl").write_bytes(bytes(100))
    assert list(read_source(docs, after=first).reasons(Failed)) == ["a", "b"]
