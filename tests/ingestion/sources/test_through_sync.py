"""Each kind of source through the real sync and index."""

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.index import open_store
from citedesk.wiring.sync import build_syncer
from rag.index.status import live_entries
from tests.standins.help_centers import Confluence, Freshdesk, Intercom, Zendesk
from tests.standins.http import Response
from tests.standins.website import LOGIN_PAGE, page


@pytest.fixture
def ingest(tmp_path, encoders, waits):
    """Gives the report and the ids that can now be found."""

    def ingest(location, env=None):
        settings = load_settings({"CITEDESK_DATA_DIR": str(tmp_path / "data"), **(env or {})})
        syncer = build_syncer(settings)
        record = syncer.ingest([syncer.catalog.resolve(location)])
        return record, {entry.id for entry in live_entries(open_store(settings))}

    return ingest


@pytest.mark.parametrize("kind", [Zendesk, Intercom, Freshdesk, Confluence])
def test_a_help_center_survives_an_outage_and_withdraws_a_private_article(ingest, kind):
    with kind() as center:
        record, public = ingest(center.location, center.environment)
        assert record.status == "ok"
        assert public - {"1/ko"} == {center.id_of(number) for number in (1, 5, 6)}

        center.fail(center.SECOND_PAGE, Response(503))
        record, ids = ingest(center.location, center.environment)
        assert (record.status, record.embedded, ids) == ("partial", 0, public)

        center.recover()
        center.articles[5].restricted = True
        record, ids = ingest(center.location, center.environment)
        assert (record.withdrawn, ids) == (1, public - {center.id_of(5)})


def test_only_a_page_that_answers_404_loses_its_old_copy(ingest, website):
    website.pages = {f"/{name}": page(name) for name in ("gone", "down", "walled")}
    website.pages["/"] = page("Home", links=list(website.pages))
    first, before = ingest(website.url)
    again, _ = ingest(website.url)
    assert (len(before), again.embedded, again.generation) == (4, 0, first.generation)

    del website.pages["/gone"]
    website.pages |= {"/down": Response(503), "/walled": LOGIN_PAGE}
    record, after = ingest(website.url)
    assert (record.status, record.embedded) == ("partial", 0)
    assert before - after == {f"{website.url}/gone"}


def test_a_repository_that_turned_private_is_withdrawn(ingest, github):
    repository = github.add("acme/widget", {"README.md": "# Widget\nRun it."})
    env = {**github.environment, "GITHUB_TOKEN": github.TOKEN}
    assert ingest("github:acme/widget", env)[1] == {"README.md"}
    repository.private = True
    assert ingest("github:acme/widget", env)[1] == set()
