import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from yarl import URL

from ingestion.sources.base import Private
from ingestion.sync import Request
from rag.errors import CitedeskError
from rag.index.chroma import Chroma
from rag.index.formats import StoreUnreachableError, VectorSearchError
from rag.index.rollback import roll_back
from rag.index.shared import SharedStore
from rag.index.status import is_damaged
from rag.index.transfer import move_index
from tests.fixtures.sync import Bench

pytestmark = pytest.mark.full


@pytest.fixture
def replicas(postgres, chroma_server, encoders, tmp_path):
    stores = (SharedStore(tmp_path / name, postgres.url, chroma_server.url) for name in "abc")
    return [Bench(store, encoders) for store in stores]


def test_all_replicas_follow_generations_withdrawals_and_rollbacks(replicas, caplog):
    one, two, three = replicas
    one.sync(one.pages(10))
    assert two.nearest("word7") == ["p7"]
    assert two.sync(one.pages(11)).embedded == 1
    assert [replica.nearest("word10") for replica in replicas] == [["p10"]] * 3
    assert three.sync([Private("p3", "draft")]).status == "held"
    roll_back(one.store)
    assert all(replica.ids() == {f"p{n}" for n in range(10)} - {"p3"} for replica in replicas)
    assert [record.id for record in three.store.history()] == [1, 2, 3, 4]
    assert "without Chroma" not in caplog.text


def test_three_collections_take_turns(replicas, chroma_server):
    one, two, _ = replicas
    collections = set()
    for night in range(7):
        record = one.sync([*one.pages(9), one.page(9, f"Zebra number {night} is on sale today.")])
        collections.add(one.store.generation(record.generation).manifest.collection)
        assert not is_damaged(two.store)
        assert two.nearest("zebra") == ["p9"]
    assert len(collections) == 3
    assert len(list(two.store.generations.iterdir())) == 2


def test_one_replica_runs_the_nightly_sync(replicas):
    def nightly(replica):
        replica.findings["docs"] = replica.pages(2)
        return replica.syncer.sync_once(Request(trigger="nightly"), due)

    due = datetime.now(UTC)
    with ThreadPoolExecutor(3) as pool:
        assert sum(record is not None for record in pool.map(nightly, replicas)) == 1
    with replicas[0].store.sync_lock(None):
        assert replicas[1].store.syncing()
    assert not replicas[1].store.syncing()


def test_answers_go_on_while_either_server_is_away(replicas, postgres, chroma_server, monkeypatch):
    monkeypatch.setattr("rag.index.vectors.RETRY_SECONDS", 0)
    one, two, three = replicas
    one.sync(one.pages(3))
    assert two.nearest("word2") == ["p2"]
    chroma_server.stop()
    assert two.nearest("word1") == ["p1"]
    failed = one.sync([*one.pages(2), Private("p2", "draft")])
    assert (failed.status, two.ids()) == ("failed", {"p0", "p1"})
    chroma_server.start()
    postgres.stop()
    assert two.nearest("word1") == ["p1"]
    with pytest.raises(StoreUnreachableError, match="CITEDESK_DATABASE_URL"):
        three.index.view()
    postgres.start()
    assert not is_damaged(one.store)
    assert one.sync(one.pages(5)).status == "ok"
    assert two.nearest("word4") == three.nearest("word4") == ["p4"]


def test_a_sync_that_lost_its_lock_does_not_go_live(replicas, postgres):
    one, two, _ = replicas
    one.sync(one.pages(1))
    broken = one.sync([*one.pages(3), postgres.restart])
    assert (broken.status, two.ids()) == ("failed", {"p0"})
    assert one.sync(one.pages(3)).status == "ok"


def test_a_lost_collection_or_local_copy_is_rebuilt(replicas, chroma_server):
    one, two, _ = replicas
    name = one.sync(one.pages(3)).generation
    (one.store.generations / name / "keys.npy").write_bytes(b"garbage")
    assert not is_damaged(one.store)
    with closing(Chroma.server(URL(chroma_server.url), 60)) as chroma:
        chroma.drop(one.store.generation(name).manifest.collection)
    assert is_damaged(two.store)
    assert two.nearest("word2") == ["p2"]
    assert two.sync(one.pages(3)).embedded == 0
    assert not is_damaged(one.store)


def test_an_embedded_index_moves_to_the_servers(bench, replicas, tmp_path):
    one, two, _ = replicas
    bench.sync(bench.pages(3))
    live = bench.sync([Private("p0", "draft"), *bench.pages(4, start=1)]).generation
    for _ in range(2):
        move_index(bench.store, one.store)
    assert (two.index.view().generation, two.nearest("word3")) == (live, ["p3"])
    assert not is_damaged(two.store)
    assert len(two.store.history()) == 2
    roll_back(two.store)
    assert one.ids() == {"p1", "p2"}
    assert not is_damaged(one.store)
    with pytest.raises(CitedeskError, match="another index"):
        move_index(bench.store, one.store)


def test_a_silent_chroma_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        chroma = Chroma.server(URL(f"http://127.0.0.1:{silent.getsockname()[1]}"), 0.2)
        with closing(chroma), pytest.raises(VectorSearchError, match="timed out"):
            chroma.count("any")
