"""What must stay hidden through held syncs, rollbacks and restores, in both kinds of store."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.sync import build_syncer
from rag.index.history import SyncRecord
from rag.index.rollback import roll_back
from rag.index.store import HISTORY

SHEET = """question,answer,status
Do you ship abroad?,We ship to forty countries.,public
{},The override code is zebra.,{}
"""


class Hold:
    def check(self, live, candidate):
        return ["Held."]


class Installation:
    def __init__(self):
        self.syncer = build_syncer(load_settings())
        self.catalog, self.store = self.syncer.catalog, self.syncer.catalog.store
        self.index = open_index(load_settings())

    def ingest(self, typed, **options):
        return self.syncer.ingest([self.catalog.resolve(typed, **options)])

    def finds(self, word, *internal):
        """By keywords, by vectors and by reading a document, which must agree."""
        view = self.index.view(frozenset(internal))
        vector = self.syncer.encoders.embedder(view.embedding_model).embed_query(word)
        near = view.passages([row for row, _ in view.nearest(vector, 10)])
        read = [passage for key in view.documents() for passage in view.document(*key)]
        found = {any(word in passage.text for passage in some) for some in (near, read)}
        [verdict] = found | {bool(view.keyword_scores({word: 1}).any())}
        return verdict


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture
def own():
    write("docs/refunds.md", "Refunds take a week.")
    return Installation()


@pytest.fixture(params=["embedded", pytest.param("shared", marks=pytest.mark.full)])
def either(request, monkeypatch):
    if request.param == "shared":
        monkeypatch.setenv("CITEDESK_DATABASE_URL", request.getfixturevalue("postgres").url)
        monkeypatch.setenv("CITEDESK_CHROMA_URL", request.getfixturevalue("chroma_server").url)
    return request.getfixturevalue("own")


def test_an_internal_source_inside_an_indexed_one_is_hidden_at_once_and_for_good(either):
    for number in range(7):
        write(f"docs/staff/{number}.md", f"Override {number} is zebra.")
    either.ingest("docs")
    assert either.finds("zebra")
    either.catalog.remember(either.catalog.resolve("docs/staff", internal=True))
    assert not either.finds("zebra")
    assert either.catalog.overlaps() == [
        "The internal source staff lies inside docs, which leaves its documents out."
    ]
    record = either.syncer.sync()
    assert (record.status, record.documents) == ("ok", 8)
    assert (either.finds("zebra"), either.finds("zebra", "staff")) == (False, True)
    roll_back(either.store)
    assert (either.finds("zebra"), either.finds("week")) == (False, True)
    either.syncer.remove("staff")
    either.syncer.sync()
    assert not either.finds("zebra")
    either.ingest("docs/staff", internal=False)
    assert either.finds("zebra")


def test_a_declared_internal_source_counts_before_a_sync_and_after_its_file_is_lost(own):
    write("docs/staff/code.md", "The override is zebra.")
    own.ingest("docs")
    write("citedesk.toml", '[sources.staff]\nlocation = "docs/staff"\ninternal = true')
    declared = Installation()
    assert not declared.finds("zebra")
    declared.syncer.sync()
    Path("citedesk.toml").unlink()
    Installation().syncer.sync()
    assert not own.finds("zebra")


def test_a_public_source_added_around_an_internal_one_leaves_it_out(own):
    write("docs/staff/code.md", "The override is zebra.")
    own.ingest("docs/staff", internal=True)
    [skipped] = own.ingest("docs").skipped
    assert skipped["reason"] == "part of the internal source staff"
    assert (own.finds("zebra"), own.finds("zebra", "staff")) == (False, True)


def test_an_faq_row_that_turns_internal_is_withdrawn_alone(either):
    write("docs/faq.csv", SHEET.format("What is the code?", "public"))
    either.ingest("docs")
    before = either.index.view()
    shipping, code = before.document("docs", "faq.csv")
    write("docs/faq.csv", SHEET.format("Staff: the code?", "internal"))
    held = replace(either.syncer, gate=Hold).sync()
    assert (held.status, held.withdrawn) == ("held", 1)
    view = either.index.view()
    assert [view.shows("docs", "faq.csv", one.digest) for one in (shipping, code)] == [True, False]
    assert view.revision != before.revision and view.documents() != before.documents()
    assert (either.finds("zebra"), either.finds("ship")) == (False, True)
    either.syncer.sync()
    assert not either.index.view().shows("docs", "faq.csv", code.digest)
    roll_back(either.store)
    assert (either.finds("zebra"), either.finds("ship")) == (False, True)
    write("docs/faq.csv", SHEET.format("What is the code?", "public"))
    assert either.syncer.sync().changed and either.finds("zebra")


def test_a_removed_source_stays_removed_until_it_is_added_again(either):
    write("more/code.md", "The override is zebra.")
    either.ingest("docs")
    either.ingest("more")
    backup = either.store.state()
    either.syncer.remove("more")
    record = roll_back(either.store)
    assert (record.documents, "more stays removed" in record.summary) == (1, True)
    left_out = []
    either.store.change(lambda state: left_out.extend(state.absorb(backup)))
    assert (left_out, list(either.catalog.specs())) == (["more"], ["docs"])
    assert not either.finds("zebra")
    write("other/more/code.md", "The override is koala.")
    either.catalog.remember(either.catalog.resolve("other/more"))
    assert not either.finds("zebra")
    assert either.syncer.sync().status == "ok"
    assert (either.finds("zebra"), either.finds("koala")) == (False, True)


def test_askers_questions_in_an_earlier_version_s_history_are_erased(either):
    now, counted = datetime.now(UTC), "2 of 2 questions that were answered would no longer be:"
    old = SyncRecord(now, now, "held", "nightly", id=1, held=[counted, "“Is Mina in Busan?”"])
    either.store.edit(HISTORY, lambda _: json.dumps({"format": 1, "records": [old.to_json()]}))
    assert either.store.history()[0].held == [counted]
    either.store.scrub_history()
    files = load_settings().data_dir.glob("*.json")
    assert "Mina" not in "".join([either.store.read(HISTORY), *(f.read_text() for f in files)])
    either.store.record(replace(old, held=["“One of the operator's own?”"]))
    assert either.store.history()[1].held == ["“One of the operator's own?”"]


def test_a_source_that_inherits_a_removed_one_s_name_does_not_keep_its_documents(own, monkeypatch):
    write("old/docs/code.md", "The override is zebra.")
    own.ingest("old/docs")
    monkeypatch.setenv("CITEDESK_SOURCES", "docs")
    listed = Installation()
    listed.syncer.sync()
    listed.syncer.remove("docs")
    assert (listed.finds("zebra"), listed.finds("week")) == (False, True)
