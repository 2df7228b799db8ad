from pathlib import PurePosixPath

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.sources import open_repository
from ingestion.chunking import split
from ingestion.sources.base import Private, Skipped, SourceError, Unchanged
from ingestion.sources.limits import Limits
from ingestion.sources.spec import parse_source
from tests.standins.http import Response, as_json, rate_limit, redirect

FILES = "https://github.example/acme/widget/blob/main"
CODE = "\n\n\n".join(f"def step_{n}():\n    # Does step {n}.\n    return {n}" for n in range(60))


@pytest.fixture
def repository(github):
    files = {
        "README.md": "# Widget\nSee [setup](docs/setup.md).",
        "docs/setup.md": "# Setup\nRun it.",
        "docs/next.md": "---\ndraft: true\n---\nSoon.",
        "docs/empty.md": "",
        "docs/link.md": PurePosixPath("../README.md"),
        "widget/steps.py": CODE,
        "widget/app.min.js": "x" * 5000,
        ".github/bug.md": "A template.",
        "node_modules/left/README.md": "Theirs.",
        "requirements.txt": "httpx",
    }
    return github.add("acme/widget", files)


@pytest.fixture
def read(github, repository, read_source):
    def read(target="acme/widget", token="", **options):
        env = {**github.environment, "GITHUB_TOKEN": token}
        return read_source(f"github:{target}", env=env, **options)

    return read


def test_docs_are_read_with_links_to_their_files(read):
    reading = read()
    assert reading.is_complete and list(reading.documents) == ["README.md", "docs/setup.md"]
    assert reading.documents["README.md"].url == f"{FILES}/README.md"
    assert f"[setup]({FILES}/docs/setup.md)" in reading.documents["README.md"].text
    assert reading.reasons(Private) == {"docs/next.md": "draft"}
    assert reading.reasons(Skipped) == {"docs/empty.md": "empty", "docs/link.md": "a symbolic link"}
    assert len(read(after=reading).of(Unchanged)) == 2


def test_a_folder_at_a_ref_can_link_to_its_published_site(read):
    reading = read("acme/widget/docs@main", base_url="https://docs.example.com")
    assert [d.url for d in reading.documents.values()] == ["https://docs.example.com/setup"]
    assert "404" in read("acme/widget@nowhere").error


def test_code_is_read_when_asked_with_links_to_its_lines(github, repository):
    spec = parse_source("github:acme/widget")
    source = open_repository(load_settings(github.environment), spec, Limits(), with_code=True)
    findings = {finding.id: finding for finding in source.read({})}
    assert findings["widget/app.min.js"].reason == "minified or generated"
    passages = split("code", findings["widget/steps.py"])
    assert len(passages) > 2
    for passage in passages:
        first, last = map(int, passage.url.removeprefix(f"{FILES}/widget/steps.py#L").split("-L"))
        lines = "\n".join(CODE.split("\n")[first - 1 : last]).strip()
        assert passage.text == f"```py\n{lines}\n```" and lines.startswith("def ")


def test_a_private_repository_is_read_only_as_internal(github, repository, read):
    first = read(token=github.TOKEN)
    repository.private = True
    second = read(token=github.TOKEN, after=first)
    assert "internal" in second.error and second.reasons(Private).keys() == first.versions.keys()
    assert "README.md" in read(token=github.TOKEN, internal=True).documents
    assert not any(request.headers["Authorization"] for request in github.downloads.requests)


def test_a_short_rate_limit_is_waited_out_and_a_long_one_reported(github, read, waits):
    github.fail("/tarball", rate_limit(2), times=1)
    assert read().is_complete and waits == [2]
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999"}
    github.fail("/repos", as_json({}, 403, spent))
    assert "rate limit" in read().error and waits == [2]


def test_an_archive_that_is_cut_short_is_no_complete_listing(github, repository, read):
    github.downloads.fail("/", Response(200, repository.archive()[:-12]))
    assert "cut short" in read().error


def test_an_archive_is_fetched_from_no_other_host(github, read, website):
    github.fail("/tarball", redirect(website.url.replace("127.0.0.1", "localhost")))
    assert read().error and website.requests == []


def test_the_unpacked_size_is_limited(github, repository):
    repository.files["filler.bin"] = bytes(3_000_000)
    spec, limits = parse_source("github:acme/widget"), Limits(archive_bytes=2**20)
    with pytest.raises(SourceError, match="over 1 MB"):
        list(open_repository(load_settings(github.environment), spec, limits).read({}))
