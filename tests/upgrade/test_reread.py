"""New readers read an index again. That alone flags no answer and holds no sync."""

import json
import tarfile
from dataclasses import replace

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.sync import build_syncer
from ingestion import chunking, scan
from ingestion.formats import reader
from ingestion.formats.content import Content
from ingestion.sources.base import Private, SourceSpec
from ingestion.sources.web.version import PageVersion
from tests.bots.insights.shop import PAGES, PASSWORD, REFUND, SHIPPING, SHORTER_REFUNDS, record
from tests.upgrade.test_releases import RELEASES


def outdated(cli):
    return {one["question"] for one in json.loads(cli("report", "--json").out)["outdated"]}


@pytest.fixture
def misread(monkeypatch):
    """Makes today's reader differ from the last in a fee, and in whether a page is public."""
    guarded = reader.guarded

    def differently(read):
        content = guarded(read)
        hidden = "marked" * ("password" in content.text)
        return replace(content, text=content.text.replace("$4", "$7"), hidden=hidden)

    return lambda: monkeypatch.setattr(reader, "guarded", differently)


@pytest.mark.parametrize("reviewed", [True, False])
def test_only_the_real_edit_is_flagged(cli, index_pages, tmp_path, monkeypatch, misread, reviewed):
    index_pages(PAGES)
    record(REFUND, SHIPPING, PASSWORD, days_ago=1)
    assert not reviewed or not outdated(cli)
    (gate := tmp_path / "gate.csv").write_text(f"question\n{SHIPPING}\n{PASSWORD}")
    monkeypatch.setenv("CITEDESK_GATE_QUESTIONS", str(gate))
    monkeypatch.setattr(scan, "READER_VERSION", scan.READER_VERSION + 1)
    misread()
    (tmp_path / "docs" / "refunds.md").write_text(SHORTER_REFUNDS["refunds.md"])
    assert cli("ingest").status == 0
    assert "$7" in cli("ask", SHIPPING).out
    assert outdated(cli) == {REFUND}

    index_pages({"shipping.md": PAGES["shipping.md"] + "\n## Boxes\n\nBoxes are recycled.\n"})
    if reviewed:
        assert outdated(cli) == {REFUND}
    index_pages({"shipping.md": PAGES["shipping.md"].replace("$4", "$9")})
    assert outdated(cli) == {REFUND, SHIPPING}


@pytest.mark.parametrize("release", sorted(path.name for path in RELEASES.iterdir()))
def test_a_releases_index_is_read_again(release, cli, tmp_path, monkeypatch, misread):
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "data"))
    with tarfile.open(RELEASES / release / "embedded" / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    record(SHIPPING, PASSWORD, "How can I pay for my order?")
    before, index = outdated(cli), open_index(load_settings())
    (folder := tmp_path / "docs").mkdir()
    edited = {"payment.md": PAGES["payment.md"].replace("Visa or Mastercard", "cash only")}
    for name, text in (PAGES | SHORTER_REFUNDS | edited).items():
        (folder / name).write_text(text)
    # The source's recorded folder was on the machine that wrote the release.
    syncer = build_syncer(load_settings())
    here = replace(
        syncer, open_source=lambda s: syncer.open_source(replace(s, location=str(folder)))
    )
    misread()
    assert here.sync().status == "ok"
    assert "$7" in index.view().document("docs", "shipping.md")[0].text
    assert outdated(cli) == before | {"How can I pay for my order?"}


def test_the_removal_guard_counts_only_real_losses(bench, monkeypatch):
    bench.sync(bench.pages(20))
    monkeypatch.setattr(chunking, "CHUNKER_VERSION", chunking.CHUNKER_VERSION + 1)
    blank = [bench.page(number, "Hi.") for number in range(10)]
    assert bench.sync(bench.pages(10)).status == "held"
    edited = [replace(page, version="v2") for page in blank]
    assert bench.sync([*edited, *bench.pages(20, 10)]).status == "held"
    private = [Private(f"p{number}", "marked", "v1") for number in range(10, 20)]
    assert bench.sync([*blank, *private]).status == "ok"
    assert len(bench.ids()) == 10


def test_changed_options_are_still_guarded_against(bench, monkeypatch):
    bench.sync(bench.pages(10))
    monkeypatch.setattr(scan, "READER_VERSION", scan.READER_VERSION + 1)
    bench.specs["docs"] = SourceSpec("docs", "/elsewhere")
    assert bench.sync([bench.page(number, "Hi.") for number in range(10)]).status == "held"


@pytest.mark.parametrize(("etags", "rereads"), [("aB", {"p0"}), ("AB", {"p0", "p1"})])
def test_a_site_says_which_page_was_edited_unless_it_says_all(bench, monkeypatch, etags, rereads):
    def site(text, etags):
        versions = (PageVersion(content=text, etag=etag).pack() for etag in etags)
        return [replace(bench.page(n, text), version=one) for n, one in enumerate(versions)]

    bench.sync(site("It costs $401.", "ab"))
    monkeypatch.setattr(scan, "READER_VERSION", scan.READER_VERSION + 1)
    bench.sync(site("It costs $40¹.", etags))
    assert {doc_id for _, doc_id in bench.index.rereads()} == rereads


def test_the_gate_ignores_a_new_reading(cli, index_pages, tmp_path, monkeypatch):
    index_pages(PAGES)
    (gate := tmp_path / "gate.csv").write_text(f"question\n{SHIPPING}\n{REFUND}")
    monkeypatch.setenv("CITEDESK_GATE_QUESTIONS", str(gate))
    monkeypatch.setattr(scan, "READER_VERSION", scan.READER_VERSION + 1)
    monkeypatch.setattr(reader, "guarded", lambda _: Content("Cookies", "Accept our cookies."))
    (page := tmp_path / "docs" / "refunds.md").write_text("Edited.")
    held = cli("ingest")
    assert held.status == 1 and "1 of 2 questions" in held.out + held.err
    page.write_text(PAGES["refunds.md"])
    assert cli("ingest").status == 0
