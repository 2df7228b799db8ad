import pytest

from ingestion.sources.spec import parse_source
from rag.errors import UsageError


@pytest.mark.parametrize(
    ("typed", "name", "location"),
    [
        (" HTTPS://WWW.Example.com#top", "example.com", "https://www.example.com/"),
        ("zendesk:acme.zendesk.com/hc/en-us", "zendesk", "zendesk:https://acme.zendesk.com"),
        ("Freshdesk:https://a.freshdesk.com/", "freshdesk", "freshdesk:https://a.freshdesk.com"),
        ("github:acme/widget.git", "widget", "github:acme/widget"),
        ("github:acme/widget/docs/@release/2", "widget", "github:acme/widget/docs@release/2"),
        ("https://github.com/acme/widget/tree/v2/docs", "widget", "github:acme/widget/docs@v2"),
    ],
)
def test_addresses(typed, name, location):
    spec = parse_source(typed)
    assert (spec.name, spec.location) == (name, location)


def test_paths_become_absolute(tmp_path):
    (tmp_path / "도움말 v1.2").mkdir()
    spec = parse_source("./x/../도움말 v1.2/")
    assert (spec.name, spec.location) == ("도움말-v1.2", str(tmp_path / "도움말 v1.2"))
    later = parse_source("faq.csv", relative_to=tmp_path / "etc", must_exist=False)
    assert (later.name, later.location) == ("faq", str(tmp_path / "etc/faq.csv"))


def test_a_confluence_address_may_name_its_space():
    spec = parse_source("confluence:https://acme.atlassian.net/wiki/spaces/HELP/overview")
    assert (spec.location, spec.spaces) == ("confluence:https://acme.atlassian.net", ("HELP",))


@pytest.mark.parametrize(
    ("typed", "options", "message"),
    [
        ("", {}, "empty"),
        ("missing", {}, "no file or folder"),
        ("help.example.com/docs", {}, "write https://help.example.com/docs"),
        ("sharepoint:abc", {}, "Unknown kind of source sharepoint"),
        ("notion:abc", {}, "Write just notion:"),
        ("zendesk:", {}, "needs an address"),
        ("intercom:https://intercom.help/acme", {}, "api.intercom.io"),
        ("github:widget", {}, "OWNER/REPO"),
        ("github:acme/..", {}, "OWNER/REPO"),
        ("https://example.com:port", {}, "not a web address"),
        ("https://kim:hunter2@example.com", {}, "may not hold a password"),
        ("https://example.com", {"base_url": "https://example.org"}, "Leave out the base URL"),
        (".", {"base_url": "example.com"}, "not a web address"),
        (".", {"spaces": ["A"]}, "Only Confluence has spaces"),
    ],
)
def test_a_mistake_is_named(typed, options, message):
    with pytest.raises(UsageError, match=message) as raised:
        parse_source(typed, **options)
    assert "hunter2" not in str(raised.value)
