import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ingestion.sources.base import (
    Failed,
    Gone,
    Incomplete,
    Private,
    Skipped,
    SourceError,
    SourceSpec,
    Unchanged,
)
from rag.errors import CitedeskError
from rag.index.rollback import roll_back
from rag.index.store import SyncRunningError


@pytest.mark.parametrize(
    "trouble",
    [
        Failed("p1", "503"),
        Skipped("p1", "a login page"),
        Incomplete("page two answered 500"),
        SourceError("the token has expired"),
        RuntimeError("a fault in a parser"),
    ],
)
def test_what_was_not_seen_is_kept(bench, trouble):
    bench.sync(bench.pages(2))
    record = bench.sync([bench.page(0), trouble])
    assert (record.status, record.removed, len(record.failed)) == ("partial", 0, 1)
    assert bench.ids() == {"p0", "p1"}


def test_a_404_removes_its_page_even_from_an_incomplete_listing(bench):
    bench.sync(bench.pages(3))
    assert bench.sync([bench.page(0), Gone("p1"), Incomplete("timeout")]).status == "partial"
    assert bench.ids() == {"p0", "p2"}


@pytest.mark.parametrize("findings", [[], [SourceError("down")], [Failed("p0", "503")] * 2])
def test_an_outage_or_an_empty_listing_fails_and_changes_nothing(bench, findings):
    bench.sync(bench.pages(1))
    record = bench.sync(findings)
    assert (record.status, record.changed, record.documents) == ("failed", False, 1)
    assert "The old index still serves" in record.summary


def test_a_failing_source_does_not_stop_another(bench):
    bench.specs["more"] = SourceSpec("more", "/more")
    bench.findings["more"] = bench.pages(2)
    record = bench.sync([SourceError("down")])
    assert (record.status, record.sources) == ("partial", {"docs": "failed", "more": "ok"})


@pytest.mark.parametrize(
    ("before", "lost", "status"),
    [(6, 5, "ok"), (20, 6, "ok"), (19, 6, "held"), (7, 6, "held")],
)
def test_a_sync_is_held_above_30_percent_and_5_documents(bench, before, lost, status):
    bench.sync(bench.pages(before))
    assert bench.sync(bench.pages(before - lost)).status == status
    assert len(bench.ids()) == before - lost * (status == "ok")


def test_blanked_pages_count_as_lost_until_the_sync_is_forced(bench):
    first = bench.sync(bench.pages(10))
    blank = [bench.page(0, "Wait"), bench.page(1, "Wait"), bench.page(2, "# Only a heading")]
    findings = [*blank, Skipped("p3", "empty", drop=True), Gone("p4"), *bench.pages(10, start=6)]
    held = bench.sync(findings)
    assert (held.status, held.generation) == ("held", first.generation)
    assert held.held == ["It would remove or blank 6 of the 10 documents of docs."]
    assert bench.sync(force=True).status == "ok"
    assert bench.text("p0") == "Wait"


def test_a_source_that_left_the_settings_is_held_like_any_mass_removal(bench):
    bench.sync(bench.pages(8))
    bench.specs = {"more": SourceSpec("more", "/more")}
    bench.findings["more"] = [bench.page(20)]
    assert bench.sync().status == "held"
    assert bench.sync(force=True).documents == 1


def test_a_private_page_goes_at_once_and_stays_gone_through_a_hold_and_a_rollback(bench):
    bench.sync(bench.pages(10))
    bench.sync(bench.pages(11))
    revision, during = bench.index.view().revision, []
    held = bench.sync([Private("p0", "draft"), lambda: during.append(bench.ids()), bench.page(1)])
    assert (held.status, held.withdrawn, held.changed, held.documents) == ("held", 1, True, 10)
    assert "p0" not in during[0]
    assert bench.index.view().revision != revision
    roll_back(bench.store)
    assert bench.ids() == {f"p{n}" for n in range(1, 10)}
    assert "p0" not in bench.nearest("word0", 20)
    assert bench.text("p0") == ""


def test_a_page_that_was_removed_before_it_turned_private_does_not_return(bench):
    bench.sync(bench.pages(2))
    bench.sync(bench.pages(1))
    bench.sync([bench.page(0), Private("p1", "restricted"), Private("never-indexed", "draft")])
    roll_back(bench.store)
    assert bench.ids() == {"p0"}
    assert bench.store.state().withdrawn == {"docs": ["p1"]}


def test_a_withdrawn_page_returns_only_with_a_sync_that_is_not_held(bench):
    bench.sync(bench.pages(10))
    bench.sync([Private("p0", "draft"), bench.page(1)])
    assert (
        bench.sync([bench.page(0, "Now without the secret price of item zero.")]).status == "held"
    )
    assert bench.known["p0"] == ""
    assert "p0" not in bench.ids()
    assert bench.sync([Failed("p0", "503"), *bench.pages(10, start=1)]).status == "partial"
    assert "p0" not in bench.ids()
    assert bench.sync(bench.pages(10)).changed
    assert "p0" in bench.ids()


def test_marking_a_source_internal_holds_through_a_failed_sync_and_a_rollback(bench):
    bench.sync(bench.pages(1))
    bench.sync(bench.pages(2))
    bench.specs["docs"] = replace(bench.specs["docs"], internal=True)
    assert bench.sync([SourceError("down")]).status == "failed"
    assert (bench.ids(), bench.ids("docs")) == (set(), {"p0", "p1"})
    roll_back(bench.store)
    assert (bench.ids(), bench.ids("docs")) == (set(), {"p0"})


def test_what_was_read_as_internal_stays_so_until_it_is_read_as_public(bench):
    public = bench.specs["docs"]
    bench.specs["docs"] = replace(public, internal=True)
    bench.sync(bench.pages(2))
    bench.specs["docs"] = public
    bench.sync([bench.page(0), Failed("p1", "503")])
    assert bench.ids() == {"p0"}
    roll_back(bench.store)
    assert (bench.ids(), bench.index.internal_sources()) == (set(), {"docs"})


def test_rollback_goes_back_once_and_its_vectors_are_reused(bench):
    with pytest.raises(CitedeskError, match="no previous generation"):
        roll_back(bench.store)
    first = bench.sync(bench.pages(1))
    bench.sync([bench.page(0, "A careless edit that ships to everybody.")])
    assert roll_back(bench.store).generation == first.generation
    assert "week" in bench.text("p0")
    with pytest.raises(CitedeskError, match="no previous generation"):
        roll_back(bench.store)
    again = bench.sync()
    assert (again.updated, again.embedded) == (1, 0)
    assert [record.trigger for record in bench.store.history()[2:]] == ["rollback", "command"]


def test_the_gate_sees_both_generations_and_may_hold_the_sync(bench):
    def check(live, candidate):
        seen.append([bench.nearest("word1", view=index.view()) for index in (live, candidate)])
        return ["No longer answered: word1"]

    seen = []
    bench.gate = SimpleNamespace(check=check)
    assert bench.sync(bench.pages(2)).status == "ok"
    held = bench.sync([Unchanged("p0"), bench.page(5, "Something else entirely.")])
    assert (held.status, held.held, held.embedded) == ("held", ["No longer answered: word1"], 1)
    assert seen == [[["p1"], ["p0"]]]
    assert bench.ids() == {"p0", "p1"}
    assert not bench.store.building.exists()
    forced = bench.sync(force=True)
    assert (forced.status, forced.embedded, len(seen)) == ("ok", 0, 1)


def test_one_sync_runs_at_a_time(bench, monkeypatch):
    waiting, records = threading.Event(), []
    monkeypatch.setattr("ingestion.sync.log.warning", lambda _: waiting.set())
    with bench.store.sync_lock(None):
        second = threading.Thread(target=lambda: records.append(bench.sync(bench.pages(1))))
        second.start()
        assert waiting.wait(120)
        assert bench.store.syncing()
        with pytest.raises(SyncRunningError):
            roll_back(bench.store)
        assert not bench.store.history()
    second.join()
    assert records[0].status == "ok"
    assert not bench.store.syncing()


def test_secrets_stay_out_of_the_report_and_the_history(bench):
    bench.findings["docs"] = [SourceError("refused the token hunter2")]
    replace(bench.syncer, redact=lambda text: text.replace("hunter2", "[secret]")).sync()
    assert bench.store.history()[0].failed[0]["reason"] == "refused the token [secret]"
