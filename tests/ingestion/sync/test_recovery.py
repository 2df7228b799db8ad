import errno
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import count

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.sync import build_syncer
from ingestion.embedding import BATCH
from ingestion.sources.base import SourceError, SourceSpec
from rag.errors import CitedeskError
from rag.index.embedded import EmbeddedStore
from rag.index.formats import DamagedIndexError
from rag.index.live import LiveIndex
from rag.index.rollback import roll_back
from rag.index.status import is_damaged, read_status

SYNC_THAT_IS_KILLED = """
import os, pkgutil, sys
from citedesk.cli import build_app
from ingestion import embedding
embedding.BATCH = 4
owner, name = pkgutil.resolve_name(sys.argv[1]), sys.argv[2]
original = getattr(owner, name)
def then_die(*arguments):
    original(*arguments)
    os.kill(os.getpid(), 9)
setattr(owner, name, then_die)
build_app(["ingest"])(["ingest"])
"""


@pytest.mark.parametrize(
    ("owner", "method", "still_to_embed"),
    [
        ("rag.index.embeddings:KnownVectors", "add", 6),
        ("rag.index.chroma:Chroma", "store", 0),
        ("rag.index.store:IndexStore", "publish", 0),
    ],
)
def test_kill_9_leaves_the_old_index_and_the_embeddings(
    index_pages, tmp_path, owner, method, still_to_embed
):
    index = index_pages({"old.md": "The old page."})
    for number in range(10):
        (tmp_path / "docs" / f"{number}.md").write_text(f"New page number {number}.")
    killed = subprocess.run([sys.executable, "-c", SYNC_THAT_IS_KILLED, owner, method])
    assert killed.returncode == -signal.SIGKILL
    assert len(index.view().documents()) == 1
    syncer = build_syncer(load_settings())
    record = syncer.sync()
    assert (record.status, record.added, record.embedded) == ("ok", 10, still_to_embed)
    assert len(index.view().documents()) == 11
    assert {path.name for path in syncer.catalog.store.folder.iterdir()} == {"generations"}


def test_a_disk_that_fills_at_any_point_leaves_a_whole_index(bench, monkeypatch):
    def fsync(descriptor):
        if next(calls) >= limit:
            raise OSError(errno.ENOSPC, "No space left on device")

    bench.sync(bench.pages(2))
    monkeypatch.setattr(os, "fsync", fsync)
    embedded = 0
    for limit in [0, *range(15, 60)]:  # noqa: B007
        calls = count()
        record = bench.sync(bench.pages(4))
        embedded += record.embedded
        assert not is_damaged(bench.store)
        if record.status == "ok":
            break
        assert record.failed[0]["reason"].startswith("The disk is full")
        assert len(bench.ids()) == record.documents
        assert len(list(bench.store.generations.iterdir())) <= 2
    assert (record.status, embedded, len(bench.ids())) == ("ok", 2, 4)


def test_a_reader_needs_no_room_on_the_disk(bench, monkeypatch, caplog):
    def copyfile(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    bench.sync(bench.pages(3))
    monkeypatch.setattr(shutil, "copyfile", copyfile)
    assert bench.nearest("word2") == ["p2"]
    assert "without Chroma" in caplog.text


def test_a_torn_or_garbled_journal_loses_only_those_vectors(bench):
    bench.gate = type("Hold", (), {"check": lambda *_: ["wait"]})()
    bench.sync(bench.pages(1))
    assert bench.sync(bench.pages(5)).embedded == 4
    [journal] = bench.store.embeddings.iterdir()
    data = journal.read_bytes()
    journal.write_bytes(data[:8] + b"\xff" * 100 + data[108:-10])
    assert bench.sync().embedded == 2
    assert bench.sync(force=True).embedded == 0


@pytest.mark.parametrize("name", ["manifest.json", "passages.npy", "vectors.npy", "term_rows.npy"])
def test_a_damaged_file_is_noticed_and_the_index_rebuilt(bench, name):
    bench.sync(bench.pages(2))
    path = bench.store.generations / bench.sync(bench.pages(3)).generation / name
    path.write_bytes(path.read_bytes()[:-3] + b"bad")
    store = EmbeddedStore(bench.store.folder.parent)
    with pytest.raises(DamagedIndexError, match="citedesk ingest"):
        LiveIndex(store).view()
    assert name in read_status(store).summary
    record = bench.sync(sources=["docs"], page="p0")
    assert (record.status, record.documents, record.embedded) == ("ok", 3, 1)
    assert "It was rebuilt" in record.summary
    assert bench.nearest("word2") == ["p2"]


def test_damage_to_chroma_is_survived_and_mended_without_embedding(bench):
    folder = bench.store.generations / bench.sync(bench.pages(3)).generation
    next(folder.rglob("data_level0.bin")).write_bytes(b"garbage")
    assert is_damaged(bench.store)
    assert bench.nearest("word2") == ["p2"]
    record = bench.sync()
    assert (record.status, record.changed, record.embedded) == ("ok", True, 0)
    assert not is_damaged(bench.store)


def test_damage_during_an_outage_falls_back_on_the_previous_copies(bench):
    bench.sync(bench.pages(2))
    shutil.rmtree(bench.store.generations / bench.sync(bench.pages(3)).generation)
    assert bench.sync([SourceError("down")]).status == "partial"
    assert bench.ids() == {"p0", "p1"}


def test_a_deleted_index_folder_is_rebuilt(bench):
    bench.sync(bench.pages(2))
    shutil.rmtree(bench.store.folder)
    assert bench.sync().added == 2
    assert bench.ids() == {"p0", "p1"}


def test_a_damaged_state_falls_back_on_its_spare_and_is_never_reset_unasked(bench, tmp_path):
    bench.sync(bench.pages(1))
    (tmp_path / "data" / "index-state.json").write_bytes(b"\xff\0")
    assert bench.ids() == {"p0"}
    (tmp_path / "data" / "index-state.spare.json").write_text("[]")
    with pytest.raises(DamagedIndexError, match="Restore a backup"):
        bench.sync()
    bench.store.reset_unreadable_state()
    assert bench.sync().documents == 1


@pytest.mark.parametrize("name", ["index-state.json", "manifest.json"])
def test_a_newer_format_is_refused_and_left_alone(bench, tmp_path, name):
    bench.sync(bench.pages(1))
    path = next(tmp_path.rglob(name))
    newer = json.dumps({**json.loads(path.read_text()), "format": 99})
    path.write_text(newer)
    with pytest.raises(CitedeskError, match=r"format 99.*Upgrade"):
        LiveIndex(EmbeddedStore(tmp_path / "data")).view()
    try:
        assert bench.sync(force=True).status == "failed"
    except CitedeskError as error:
        assert "format 99" in str(error)
    assert path.read_text() == newer


def test_a_full_disk_is_named_by_whatever_changes_the_state(bench, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    bench.sync(bench.pages(1))
    bench.sync(bench.pages(2))
    before = bench.store.state()
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(CitedeskError, match=r"The disk is full\. Free some space"):
        bench.syncer.catalog.remember(SourceSpec("more", "/more"))
    with pytest.raises(CitedeskError, match=r"The disk is full\. Free some space"):
        roll_back(bench.store)
    assert bench.store.state() == before
    assert not list(bench.store.folder.parent.glob("*.new"))


@pytest.mark.parametrize("folder", ["data", "data/index"])
def test_a_deleted_folder_fails_the_check_until_it_is_rebuilt(bench, tmp_path, folder):
    bench.sync(bench.pages(1))
    bench.index.check()
    shutil.rmtree(tmp_path / folder)
    with pytest.raises(CitedeskError, match="citedesk ingest"):
        bench.index.check()
    bench.sync()
    bench.index.check()


def test_an_interrupt_does_not_wait_for_the_batch_under_way(bench):
    def progress(stage, done, total):
        if stage == "Embedding":
            embedded.append(done)
            begun.set()

    class Interrupted:
        def read(self, known, only):
            yield from bench.pages(BATCH)
            begun.wait(60)
            raise KeyboardInterrupt

    embedded, begun = [], threading.Event()
    syncer = replace(bench.syncer, open_source=lambda _: Interrupted(), progress=progress)
    with pytest.raises(KeyboardInterrupt):
        syncer.sync()
    assert 0 < len(embedded) < BATCH
    assert bench.sync(bench.pages(1)).status == "ok"


def test_old_generations_are_closed_although_no_collection_is_due(bench):
    gc.disable()
    try:
        for size in (1, 2, 3):
            bench.sync(bench.pages(size))
            cycle = [bench.index.view()]
            cycle.append(cycle)
            assert bench.nearest("word0") == ["p0"]
            del cycle
        assert len(list((bench.store.folder / "readers").glob("*/"))) == 1
    finally:
        gc.enable()
