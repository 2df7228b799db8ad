from dataclasses import replace

import pytest

from ingestion import chunking
from ingestion.sources.base import Document, SourceSpec, Unchanged
from ingestion.standalone import build_index
from rag.errors import CitedeskError, UsageError
from rag.index import draft
from rag.index.formats import NoIndexError
from rag.models.encoders import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER


def counts(record):
    return record.added, record.updated, record.removed, record.unchanged, record.embedded


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_only_changed_passages_are_embedded(bench):
    two_sections = "## One\n\nRefunds take {} days.\n\n## Two\n\nParcels travel by ship."
    first = bench.sync([bench.page(0, two_sections.format(7)), *bench.pages(4, start=1)])
    assert counts(first) == (4, 0, 0, 0, 5)
    edited = bench.page(0, two_sections.format(14))
    second = bench.sync([edited, Unchanged("p1"), bench.page(2), bench.page(9)])
    assert counts(second) == (1, 1, 1, 2, 2)
    assert (second.status, second.documents) == ("ok", 4)
    assert bench.ids() == {"p0", "p1", "p2", "p9"}
    assert "14 days" in bench.text("p0")


def test_a_deleted_page_is_gone_from_both_searches(bench):
    bench.sync([*bench.pages(9), bench.page(9, "The zebra discount is 40 percent.")])
    assert bench.nearest("zebra discount") == ["p9"]
    bench.sync(bench.pages(9))
    view = bench.index.view()
    assert sorted(bench.nearest("zebra discount", 20)) == [f"p{n}" for n in range(9)]
    assert not view.keyword_scores({"zebra": 1}).any()
    assert "zebra" not in view.vocabulary()


def test_unchanged_syncs_embed_and_write_nothing(bench):
    generation = bench.sync(bench.pages(3)).generation
    before = files(bench.store.folder)
    for _ in range(30):
        record = bench.sync([Unchanged("p0"), *bench.pages(3, start=1)])
        assert (record.embedded, record.changed, record.generation) == (0, False, generation)
    assert files(bench.store.folder) == before
    assert bench.known == {"p0": "v1", "p1": "v1", "p2": "v1"}


def test_disk_use_stays_near_two_generations(bench):
    def size():
        return sum(path.stat().st_size for path in bench.store.folder.rglob("*"))

    bench.sync(bench.pages(60))
    one = size()
    for night in range(30):
        edits = [bench.page(n, f"Item {n} costs {night} dollars tonight.") for n in range(5)]
        assert bench.sync([*edits, *bench.pages(60, start=5)]).embedded == 5
    assert len(list(bench.store.generations.iterdir())) == 2
    assert size() < 2.4 * one


def test_a_renamed_page_reuses_its_vector(bench):
    bench.sync(bench.pages(2))
    record = bench.sync([bench.page(0), replace(bench.page(1), id="moved")])
    assert counts(record) == (1, 0, 1, 1, 0)


def test_two_sources_may_share_an_id_and_a_text(bench):
    bench.specs["more"] = SourceSpec("more", "/more")
    bench.findings["more"] = bench.pages(1)
    assert counts(bench.sync(bench.pages(1))) == (2, 0, 0, 0, 1)
    assert bench.nearest("item", 5) == ["p0", "p0"]


def test_a_document_listed_twice_is_indexed_once(bench):
    assert bench.sync([*bench.pages(2), bench.page(1)]).documents == 2
    assert bench.index.view().size == 2


def test_half_a_surrogate_pair_does_no_harm(bench):
    assert bench.sync([Document("a\udc80", "T\ud800", "Broken \ud83d emoji.")]).status == "ok"
    assert bench.text("a\udc80") == "Broken \ufffd emoji."


def test_one_source_or_page_leaves_the_rest_alone(bench):
    bench.specs["more"] = SourceSpec("more", "/more")
    bench.findings["more"] = bench.pages(12, start=10)
    bench.sync(bench.pages(3))
    bench.findings = {"docs": [bench.page(n, f"New words {n}.") for n in range(3)]}
    for target in ("https://docs.test/1/#top", "docs p2"):
        request = bench.syncer.request_for(target, force=False, trigger="admin")
        record = bench.syncer.sync(request)
        assert (record.updated, record.full, record.documents) == (1, False, 5)
    assert "week" in bench.text("p0")
    assert bench.sync(sources=["docs"]).updated == 1
    missing = bench.sync(sources=["docs"], page="p77")
    assert (missing.status, missing.failed[0]["reason"]) == ("failed", "docs has no such page")
    with pytest.raises(UsageError, match="no source and no known page"):
        bench.syncer.request_for("/somewhere/else", force=False, trigger="admin")


def test_a_new_chunker_reads_everything_again(bench, monkeypatch):
    first = bench.sync(bench.pages(2))
    monkeypatch.setattr(chunking, "CHUNKER_VERSION", -1)
    second = bench.sync(bench.pages(2))
    assert bench.known == {"p0": "", "p1": ""}
    assert second.generation != first.generation
    assert counts(second) == (0, 0, 0, 2, 0)


def test_new_terms_are_made_from_the_stored_passages(bench, monkeypatch):
    bench.sync(bench.pages(2))
    monkeypatch.setattr(draft, "TERMS_VERSION", -1)
    monkeypatch.setattr(draft, "terms", lambda text: text.upper().split())
    assert bench.sync([Unchanged("p0"), Unchanged("p1")]).embedded == 0
    assert bench.index.view().document_frequency("SHIPS") == 2
    assert bench.index.view().document_frequency("ship") == 0


def test_korean_pages_bring_another_model_and_all_is_embedded_again(bench):
    bench.sync(bench.pages(3))
    assert bench.index.view().embedding_model == ENGLISH_EMBEDDER
    korean = Document("ko", "환불", "환불은 상품 수령 후 7일 이내에 신청하실 수 있습니다.")
    assert bench.sync([*map(Unchanged, ("p0", "p1", "p2")), korean]).embedded == 4
    view = bench.index.view()
    assert view.embedding_model != ENGLISH_EMBEDDER
    assert (view.embedding_model, view.languages) == (
        MULTILINGUAL_EMBEDDER,
        {"en": 0.75, "ko": 0.25},
    )
    assert bench.nearest("환불 기간") == ["ko"]


@pytest.mark.parametrize("size", ["BATCH", "FIRST_BATCH"])
def test_embedding_starts_while_the_source_is_still_being_read(bench, monkeypatch, size):
    import threading

    bench.encoders.embedder(ENGLISH_EMBEDDER)
    monkeypatch.setattr(f"ingestion.embedding.{size}", 4)
    embedding, waited = threading.Event(), []
    bench.findings["docs"] = [*bench.pages(5), lambda: waited.append(embedding.wait(120))]
    syncer = replace(
        bench.syncer, progress=lambda stage, *_: stage == "Embedding" and embedding.set()
    )
    assert syncer.sync().embedded == 5
    assert waited == [True]


def test_removing_the_last_source_leaves_no_index(bench):
    bench.sync(bench.pages(8))
    bench.specs.clear()
    assert bench.syncer.remove("docs").removed == 8
    with pytest.raises(NoIndexError, match="citedesk ingest"):
        bench.index.view()


def test_a_standalone_index(bench, tmp_path):
    index = build_index(tmp_path / "repo", "github:a/b", bench.pages(3), bench.encoders)
    assert bench.nearest("word2", view=index.view()) == ["p2"]
    with pytest.raises(CitedeskError, match="No documents"):
        build_index(tmp_path / "empty", "github:a/c", [], bench.encoders)
