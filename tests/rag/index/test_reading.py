import ctypes
import gc
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import Context, copy_context

import numpy as np
import pytest

from ingestion.sources.base import Private, SourceSpec
from rag.errors import CitedeskError
from rag.index.chroma import Chroma
from rag.index.embedded import EmbeddedStore
from rag.index.formats import NoIndexError
from rag.index.live import LiveIndex, one_look
from rag.index.scratch import scratch_folder, sweep_scratch
from rag.index.status import is_damaged
from rag.index.transfer import export_state, import_state


def test_an_empty_data_folder_says_what_to_do_and_is_not_created(bench, tmp_path):
    with pytest.raises(NoIndexError, match="citedesk ingest SOURCE"):
        bench.index.view()
    assert bench.index.internal_sources() == set()
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("most_asked", [4096, 4])
def test_hidden_passages_neither_show_nor_crowd_out_visible_ones(bench, monkeypatch, most_asked):
    monkeypatch.setattr("rag.index.vectors.MOST_ASKED", most_asked)
    bench.specs["staff"] = SourceSpec("staff", "/staff", internal=True)
    bench.findings["staff"] = [bench.page(n, f"Zebra discount, tier {n}.") for n in range(30, 50)]
    bench.sync(bench.pages(30))
    public, staff = bench.index.view(), bench.index.view(frozenset({"staff"}))
    found = bench.nearest("zebra discount", 3)
    assert len(found) == 3
    assert set(found) <= bench.ids()
    assert set(bench.nearest("zebra discount", 3, staff)).isdisjoint(bench.ids())
    assert (public.document_frequency("zebra"), staff.document_frequency("zebra")) == (0, 20)
    assert ("zebra" in public.vocabulary(), "zebra" in staff.vocabulary()) == (False, True)
    assert not public.keyword_scores({"zebra": 1}).any()
    assert public.document("staff", "p30") == []
    assert public.revision != staff.revision


def test_one_look_reads_the_state_once_and_ends_for_all_that_it_started(bench):
    bench.sync(bench.pages(2))
    with one_look():
        first, outliving = bench.index.view().generation, copy_context()
        bench.sync(bench.pages(3))
        assert bench.index.view().generation == first
        assert Context().run(bench.index.view).generation != first
    assert bench.index.view().generation == outliving.run(bench.index.view).generation != first


def test_chroma_answers_with_the_best_cosines(bench, caplog):
    bench.sync(bench.pages(20))
    view = bench.index.view()
    vector = bench.encoders.embedder(view.embedding_model).embed_query("word7")
    exact = view.similarities(vector, range(view.size))
    assert [score for _, score in view.nearest(vector, 5)] == pytest.approx(sorted(exact)[:-6:-1])
    assert "without Chroma" not in caplog.text
    assert not is_damaged(bench.store)


def test_a_question_under_way_outlives_its_generation_which_is_then_released(bench):
    bench.sync(bench.pages(2))
    opened = bench.index.view()
    unopened = LiveIndex(EmbeddedStore(bench.store.folder.parent)).view()
    bench.nearest("word1")
    for count in (3, 4):
        bench.sync(bench.pages(count))
    assert not (bench.store.generations / opened.generation).exists()
    assert bench.nearest("word1", view=opened) == bench.nearest("word1", view=unopened) == ["p1"]
    assert bench.nearest("word3") == ["p3"]
    del opened, unopened
    gc.collect()
    assert len(list((bench.store.folder / "readers").glob("*/"))) == 1


def test_readers_see_only_whole_generations_while_syncs_run(bench):
    def read():
        sizes = []
        while not sizes or sizes[-1] < 5:
            view = bench.index.view()
            assert len(bench.nearest("item", 9, view)) == view.size
            sizes.append(view.size)
        return sizes

    bench.sync(bench.pages(1))
    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        for count in range(2, 6):
            bench.sync(bench.pages(count))
    assert all(reader.result() == sorted(reader.result()) for reader in readers)


def test_a_reader_follows_a_sync_by_another_process(index_pages, bench, tmp_path):
    index = index_pages({"a.md": "Parcels travel by ship."})
    assert bench.nearest("zebra", view=index.view()) == ["a.md"]
    (tmp_path / "docs" / "b.md").write_text("Zebras get a discount.")
    subprocess.run([sys.executable, "-m", "citedesk", "ingest"], check=True, capture_output=True)
    assert bench.nearest("zebra", view=index.view()) == ["b.md"]


def test_a_dead_reader_s_folder_is_cleared_and_a_live_one_s_is_not(tmp_path):
    with scratch_folder(tmp_path) as mine:
        shutil.copytree(mine, tmp_path / "abandoned")
        sweep_scratch(tmp_path)
        assert list(tmp_path.glob("*/")) == [mine]
    assert not list(tmp_path.iterdir())


def test_more_vectors_than_chroma_takes_in_one_call(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(6000, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    (tmp_path / ".env").write_bytes("NAME=환불".encode("utf-16"))
    with closing(Chroma.embedded(tmp_path / "chroma")) as chroma:
        chroma.store("many", np.arange(6000, dtype=np.uint64), vectors, lambda *_: None)
        assert chroma.count("many") == 6000
        assert chroma.nearest("many", vectors[5999].astype(np.float32), 1) == [5999]


def test_a_backup_restores_withdrawals_and_never_undoes_one(bench, tmp_path):
    bench.sync(bench.pages(3))
    bench.syncer.catalog.remember(SourceSpec("staff", "/staff", internal=True))
    bench.sync([Private("p0", "draft"), *bench.pages(3, start=1)], sources=["docs"])
    backup = export_state(bench.store)
    bench.sync([Private("p1", "draft"), bench.page(2)], sources=["docs"])
    import_state(bench.store, backup)
    assert bench.store.state().withdrawn == {"docs": ["p0", "p1"]}
    fresh = EmbeddedStore(tmp_path / "fresh")
    import_state(fresh, backup)
    state = fresh.state()
    assert (state.live, state.internal, state.withdrawn) == (None, ["staff"], {"docs": ["p0"]})
    assert state.sources["staff"]["location"] == "/staff"
    with pytest.raises(CitedeskError, match="damaged"):
        import_state(fresh, {"format": 1, "withdrawn": 3})


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc to mark free memory")
@pytest.mark.parametrize("pages", [1, 5, 130])
def test_no_leftovers_of_the_process_s_memory_reach_the_index_s_files(bench, tmp_path, pages):
    mallopt, perturb = ctypes.CDLL(None).mallopt, -6
    mallopt(perturb, 0x5A)  # New memory is filled with 0xA5, and freed memory with 0x5A.
    try:
        bench.sync(bench.pages(pages))
        assert bench.nearest("word0", 1) == ["p0"]
    finally:
        mallopt(perturb, 0)
    files = {path: path.read_bytes() for path in (tmp_path / "data").rglob("*.bin")}
    assert any("readers" in path.parts for path in files)
    assert [path for path, held in files.items() if b"\xa5" * 8 in held or b"Z" * 8 in held] == []
