"""Sitemaps, llms.txt and robots.txt."""

import gzip

import pytest

from ingestion.sources.base import Failed, Gone, Skipped, Unchanged
from tests.standins.http import Response
from tests.standins.website import Website, page


@pytest.fixture
def site(website):
    website.pages = {f"/docs/{name}": page(name.title()) for name in ("one", "two", "three")}
    return website


def paths(site, reading):
    return sorted(url.removeprefix(site.url) for url in reading.versions)


@pytest.fixture
def indexed(site):
    site.pages["/robots.txt"] = f"User-agent: *\nSitemap: {site.url}/maps/all.xml"
    site.pages["/maps/all.xml"] = site.sitemap("/maps/a.xml", "/maps/b.gz", kind="sitemapindex")
    site.pages["/maps/a.xml"] = site.sitemap("/docs/one")
    site.pages["/maps/b.gz"] = gzip.compress(site.sitemap("/docs/two").encode())
    return site


@pytest.mark.parametrize("start", ["/", "/docs", "/maps/all.xml"])
def test_an_index_loads_all_its_sitemaps(indexed, read_source, start):
    reading = read_source(indexed.url + start)
    assert reading.is_complete and paths(indexed, reading) == ["/docs/one", "/docs/two"]


@pytest.mark.parametrize(
    "failure",
    [Response(503), Response(404), Response(200, "<urlset><url>"), Response(200, page("Hi"))],
)
def test_a_broken_child_sitemap_loses_no_page(indexed, read_source, failure):
    first = read_source(indexed.url)
    indexed.fail("/maps/b.gz", failure)
    second = read_source(indexed.url, after=first)
    assert "/maps/b.gz" in second.incomplete[0] and second.versions == first.versions


def test_a_page_goes_when_a_whole_sitemap_lacks_it(site, read_source):
    site.pages["/docs/sitemap.xml"] = site.sitemap("/docs/one", "/docs/two", "/docs/three")
    first = read_source(f"{site.url}/docs/")
    site.pages["/docs/sitemap.xml"] = site.sitemap("/docs/one", "/docs/two")
    del site.pages["/docs/two"]
    second = read_source(f"{site.url}/docs/", after=first)
    assert second.is_complete
    assert second.findings == [Unchanged(f"{site.url}/docs/one"), Gone(f"{site.url}/docs/two")]


def test_a_lost_sitemap_loses_no_page(site, read_source):
    site.pages["/sitemap.xml"] = site.sitemap("/docs/one", "/docs/two")
    first = read_source(site.url)
    del site.pages["/sitemap.xml"]
    assert paths(site, read_source(site.url, after=first)) == ["/docs/one", "/docs/two"]


def test_zero_pages_is_a_failure(site, read_source):
    site.pages["/sitemap.xml"] = site.sitemap(kind="sitemapindex")
    assert "No page could be read" in read_source(f"{site.url}/sitemap.xml").error
    assert "404" in read_source(f"{site.url}/missing.xml").error


def test_sitemaps_lead_to_no_other_origin(site, read_source):
    with Website() as other:
        site.pages["/robots.txt"] = f"Sitemap: {other.url}/sitemap.xml"
        site.pages["/sitemap.xml"] = site.sitemap("/docs/one", f"{other.url}/page", "/blog/news")
        reading = read_source(f"{site.url}/docs")
    assert other.requests == [] and paths(site, reading) == ["/docs/one"]
    assert reading.reasons(Skipped) == {
        f"{other.url}/sitemap.xml": "a sitemap on another site",
        f"{other.url}/page": "on another site",
        f"{site.url}/blog/news": "outside /docs/",
    }


def test_a_hand_made_sitemap_is_read(site, read_source):
    text = "\ufeff\n  " + site.sitemap("/docs/one?a=1&b=2", "/docs/two?utm_source=map#top")
    site.pages["/sitemap.xml"] = text
    assert paths(site, read_source(site.url)) == ["/docs/one?a=1&b=2", "/docs/two"]


def test_sitemaps_are_limited_in_nesting_size_and_entities(site, read_source):
    for level in range(9):
        site.pages[f"/m{level}.xml"] = site.sitemap(
            f"/m{level + 1}.xml", "/m0.xml", kind="sitemapindex"
        )
    site.pages["/big.xml.gz"] = gzip.compress(b" " * 2_000_000)
    site.pages["/entity.xml"] = '<!DOCTYPE x [<!ENTITY a "b">]><urlset>&a;</urlset>'
    reasons = {"/m0.xml": "levels", "/big.xml.gz": "too large", "/entity.xml": "not a readable"}
    for path, reason in reasons.items():
        reading = read_source(site.url + path, env={"CITEDESK_MAX_FILE_MB": "1"})
        assert reason in reading.incomplete[0]


@pytest.mark.parametrize("start", ["/", "/llms.txt"])
def test_llms_txt_lists_pages_and_their_markdown_twins(site, read_source, start):
    site.pages["/llms.txt"] = (
        "# Acme\n> Summary\n## Docs\n- [One](/docs/one): notes\n"
        f"## Optional\n* [Four [beta]]({site.url}/docs/four.md)\n"
    )
    site.pages["/docs/four.md"] = "---\ntitle: Four\n---\n:::tip\nUse it.\n:::"
    reading = read_source(site.url + start)
    assert paths(site, reading) == ["/docs/four.md", "/docs/one"]
    assert reading.documents[f"{site.url}/docs/four.md"].text == "**Tip:**\nUse it."


def test_robots_txt_is_obeyed(site, read_source, waits):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /*/t\nAllow: /docs/three$\nCrawl-delay: 2"
    site.pages["/sitemap.xml"] = site.sitemap("/docs/one", "/docs/two", "/docs/three")
    reading = read_source(site.url)
    assert reading.reasons(Skipped) == {f"{site.url}/docs/two": "forbidden by robots.txt"}
    assert "/docs/two" not in site.paths and waits == [2, 2]


def test_an_unreachable_robots_txt_forbids_everything(site, read_source):
    site.fail("/robots.txt", Response(503))
    assert "robots.txt answered HTTP 503" in read_source(site.url).error
    assert set(site.paths) == {"/robots.txt"}


def test_a_robots_txt_that_forbids_all_keeps_the_old_copies(site, read_source):
    first = read_source(f"{site.url}/docs/one")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    second = read_source(f"{site.url}/docs/one", after=first)
    assert second.reasons(Failed).keys() == first.versions.keys() and "robots.txt" in second.error
