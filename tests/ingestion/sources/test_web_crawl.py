"""Crawling, redirects, and pages that are not articles."""

import gzip
import threading

import pytest

from ingestion.sources.base import Failed, Gone, Skipped, Unchanged
from tests.standins.http import DROP, Response, redirect
from tests.standins.website import LOGIN_PAGE, SCRIPT_PAGE, Website, page

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def site(website):
    website.pages = {
        "/docs/": page("Home", links=["one", "/docs/two#part", "/pricing", "mailto:a@example.com"]),
        "/docs/one": page("One", links=["deep/three"]),
        "/docs/two": page("Two"),
        "/docs/deep/three": page("Three", links=["../one"]),
        "/pricing": page("Pricing"),
    }
    return website


@pytest.fixture
def read(site, read_source):
    return lambda start="/docs/", **options: read_source(site.url + start, **options)


def paths(site, urls):
    return sorted(url.removeprefix(site.url) for url in urls)


ALL = ["/docs/", "/docs/deep/three", "/docs/one", "/docs/two"]


def test_a_crawl_stays_under_the_given_path_and_says_so(site, read):
    reading = read()
    assert reading.is_complete and paths(site, reading.documents) == ALL
    assert reading.reasons(Skipped) == {f"{site.url}/pricing": "outside /docs/"}
    assert "/pricing" not in site.paths
    two = reading.documents[f"{site.url}/docs/two"]
    assert (two.title, two.url, two.text) == ("Two", two.id, "# Two {#}\n\nAll about Two.")


def test_unchanged_pages_are_not_sent_again_and_still_lead_to_new_ones(site, read):
    site.pages["/docs/two"] = page("Two", links=["four"])
    first = read()
    site.pages["/docs/four"] = page("Four")
    site.requests.clear()
    second = read(after=first)
    assert paths(site, second.documents) == ["/docs/four"] and len(second.of(Unchanged)) == 4
    assert sorted(r.path for r in site.requests if r.status == 304) == ALL[1:]


def test_a_server_with_only_dates_is_asked_by_date(site, read):
    date = "Tue, 01 Dec 2026 10:00:00 GMT"
    site.pages["/docs/two"] = Response(200, page("Two"), {**HTML, "Last-Modified": date})
    read(after=read())
    asked = [r.headers["If-Modified-Since"] for r in site.requests if r.path == "/docs/two"]
    assert asked == [None, date]


def test_a_page_that_nothing_links_to_any_more_stays_while_it_answers(site, read):
    first = read()
    site.pages["/docs/"] = page("Home")
    del site.pages["/docs/two"]
    second = read(after=first)
    assert paths(site, second.versions) == ALL[:3] and second.of(Gone) == [
        Gone(f"{site.url}/docs/two")
    ]


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response(503, page("Oops"), HTML), "HTTP 503"),
        (Response(403), "no access"),
        (DROP, "connection failed"),
        (Response(200, LOGIN_PAGE, HTML), "login page"),
        (redirect("/login?next=/docs/two"), "login page"),
        (redirect("/docs/gate"), "login page"),
        (redirect("/docs/"), "redirects to"),
        (redirect("/docs/two"), "redirects"),
        (Response(200, page("404 - Page not found", "Sorry."), HTML), "error page"),
        (Response(200, SCRIPT_PAGE, HTML), "needs JavaScript"),
        (Response(200, page("Two", "word " * 300_000), HTML), "too large"),
        (Response(200, gzip.compress(bytes(2**21)), {"Content-Encoding": "gzip"}), "too large"),
        (Response(200, b"\x89PNG", {"Content-Type": "image/png"}), "not a supported format"),
    ],
)
def test_what_is_not_the_article_is_never_indexed_and_keeps_the_old_copy(
    site, read, response, reason
):
    url, env = f"{site.url}/docs/two", {"CITEDESK_MAX_FILE_MB": "1"}
    first = read()
    site.pages |= {"/docs/two": response, "/docs/gate": LOGIN_PAGE}
    second = read(after=first, env=env)
    assert reason in second.reasons(Failed)[url] and not second.documents
    fresh = read(env=env)
    assert reason in (fresh.reasons(Skipped) | fresh.reasons(Failed))[url]
    assert paths(site, fresh.documents) == ALL[:3]


@pytest.mark.parametrize("head", ["", '<link rel="canonical" href="/docs/deep/three">'])
def test_pages_that_all_turn_into_one_notice_keep_their_old_copies(site, read, head):
    first = read()
    notice = page("Gleich zurück", "Wir arbeiten an unserer Seite.", head=head)
    site.pages |= {"/docs/one": notice, "/docs/two": notice}
    site.pages["/docs/deep/three"] = page("Three", "Short, but news.")
    second = read(after=first)
    assert paths(site, second.reasons(Failed)) == ["/docs/one", "/docs/two"]
    assert paths(site, second.documents) == ["/docs/deep/three"]
    assert paths(site, second.reasons(Skipped)) == ["/pricing"]


def test_a_table_of_contents_is_left_out_but_a_list_of_other_sites_is_read(site, read):
    site.pages["/docs/one"] = page("Guides", '<a href="two">Plugins</a>')
    site.pages["/docs/two"] = page("Plugins", '<a href="https://example.com/hugo">Hugo</a>')
    reading = read()
    assert paths(site, reading.documents) == ["/docs/", "/docs/two"]
    assert reading.reasons(Skipped)[f"{site.url}/docs/one"] == "only links to other pages"


def test_redirects_lead_to_no_other_origin(site, read):
    with Website() as other:
        site.pages["/docs/two"] = redirect(f"{other.url}/two?secret=1", 301)
        reasons = read().reasons(Skipped)
        assert "another site" in read("/docs/two").error
    assert reasons[f"{site.url}/docs/two"] == f"leads to another site ({other.url}/two)"
    assert other.requests == []


@pytest.mark.parametrize(
    "move", [redirect("/docs/sign-in", 301), '<meta http-equiv="refresh" content="0; url=sign-in">']
)
def test_a_moved_page_takes_its_new_address(site, read, move):
    first = read()
    site.pages |= {"/docs/two": move, "/docs/sign-in": page("Sign in", "Use your e-mail address.")}
    second = read(after=first)
    assert paths(site, second.documents) == ["/docs/sign-in"]
    assert (
        Skipped(f"{site.url}/docs/two", f"moved to {site.url}/docs/sign-in", True)
        in second.findings
    )


def test_the_given_address_may_redirect_to_another_folder(site, read):
    site.pages["/help"] = redirect("/docs/", 301)
    assert paths(site, read("/help").documents) == ALL


def test_copies_are_read_once_under_the_canonical_address(site, read):
    canonical = '<link rel="canonical" href="/docs/real">'
    site.pages["/docs/one"] = page("One", links=["print", "index.html", "two?utm_medium=x"])
    site.pages["/docs/print"] = page("Real, for printing", head=canonical)
    site.pages["/docs/real"] = page("Real", head=canonical)
    site.pages["/docs/index.html"] = site.pages["/docs/"]
    reading = read()
    assert paths(site, reading.documents) == ["/docs/", "/docs/one", "/docs/real", "/docs/two"]
    assert read(after=reading).versions == reading.versions


@pytest.mark.parametrize("canonical", ["/docs/", "/docs/missing", "https://www.example.com/two"])
def test_a_wrong_canonical_address_loses_no_page(site, read, canonical):
    site.pages["/docs/two"] = page("Two", head=f'<link rel="canonical" href="{canonical}">')
    assert paths(site, read().documents) == ALL


def test_patterns(site, read):
    assert paths(site, read(include=["deep/*"]).documents) == ["/docs/deep/three"]
    site.requests.clear()
    assert paths(site, read(exclude=["/docs/deep", "tw*"]).documents) == ["/docs/", "/docs/one"]
    assert "/docs/two" not in site.paths


def test_noindex_hides_a_page_unless_the_whole_site_says_it(site, read):
    noindex = '<meta name="ROBOTS" content="NOINDEX">'
    site.pages["/docs/two"] = page("Two", head=noindex)
    assert read().reasons(Skipped)[f"{site.url}/docs/two"] == "marked noindex"
    site.pages["/docs/"] = page("Home", links=["two"], head=noindex)
    assert paths(site, read().documents) == ["/docs/", "/docs/two"]


def test_korean_addresses_and_declared_charsets(site, read):
    site.pages["/docs/two"] = page("Two", links=["환불", "%ed%99%98%eb%b6%88"])
    korean = page("환불", "환불은 7일 이내입니다.").encode("cp949")
    site.pages["/docs/환불"] = Response(200, korean, {"Content-Type": "text/html; charset=EUC-KR"})
    assert "7일 이내" in read().documents[f"{site.url}/docs/%ED%99%98%EB%B6%88"].text
    assert site.paths.count("/docs/환불") == 1


def test_the_number_of_pages_is_limited(read):
    reading = read(env={"CITEDESK_MAX_PAGES": "2"})
    assert len(reading.documents) == 2 and "CITEDESK_MAX_PAGES" in reading.incomplete[0]


def test_a_site_that_is_down_is_given_up_on(site, read):
    site.pages["/sitemap.xml"] = site.sitemap(*(f"/docs/p{n}" for n in range(200)))
    site.fail("/docs/p", Response(500))
    assert "20 times in a row" in read().error and len(set(site.paths)) < 40


def test_pages_are_fetched_a_few_at_once(site, read):
    site.pages["/sitemap.xml"] = site.sitemap(*(f"/docs/p{n}" for n in range(12)))
    three, room, crowded = threading.Barrier(3), threading.Semaphore(3), []

    def answer(request, usual=site.answer):
        if not request.path.startswith("/docs/p"):
            return usual(request)
        crowded.append(not room.acquire(blocking=False))
        three.wait(60)
        room.release()
        return Response(200, page(request.path), HTML)

    site.answer = answer
    assert len(read(env={"CITEDESK_CRAWL_CONNECTIONS": "3"}).documents) == 12 and not any(crowded)


def test_one_page_is_read_alone(site, read):
    first = read()
    site.pages["/docs/one"] = page("One", "Changed.", links=["two"])
    assert [found.id for found in read(after=first, only=f"{site.url}/docs/one/#x").findings] == [
        f"{site.url}/docs/one"
    ]
    assert read(only=f"{site.url}/pricing").findings == read(only="refunds.md").findings == []
