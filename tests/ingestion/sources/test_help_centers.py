"""What holds for every help center, then what is particular to each."""

import pytest

from ingestion.sources.base import Failed, Gone, Private, Skipped, Unchanged
from tests.standins.help_centers import Article, Confluence, Freshdesk, Intercom, Zendesk
from tests.standins.http import Response, as_json, rate_limit, redirect
from tests.standins.website import LOGIN_PAGE


@pytest.fixture(params=[Zendesk, Intercom, Freshdesk, Confluence])
def center(request):
    with request.param() as server:
        yield server


def only_on(kind):
    return pytest.mark.parametrize("center", [kind], indirect=True)


@pytest.fixture
def read(center, read_source):
    def read(env=center.environment, **options):
        return read_source(center.location, env=env, **options)

    return read


def titles(reading):
    return {document.title for document in reading.documents.values()}


def test_only_what_is_published_for_everyone_is_read(center, read):
    reading = read()
    assert reading.is_complete
    assert titles(reading) == {"Refunds", "Shipping", "Warranty"}
    refunds = reading.documents[center.id_of(1)]
    assert refunds.text == "Refunds take 7 days."
    assert refunds.url.startswith(center.url) and refunds.url.endswith("/1")
    assert Skipped(center.id_of(4), "empty", drop=True) in reading.findings


@pytest.mark.parametrize("center", [Zendesk, Intercom, Freshdesk], indirect=True)
def test_every_locale_is_read(read):
    assert read().documents["1/ko"].text == "환불은 7일 걸립니다."


def test_an_internal_source_reads_restricted_articles_but_no_drafts(read):
    assert titles(read(internal=True)) == {"Refunds", "Shipping", "Warranty", "Discount codes"}


def test_only_an_edited_article_is_read_again(center, read):
    first = read()
    center.articles[5].body = "<p>Parcels leave within 4 days.</p>"
    second = read(after=first)
    assert list(second.documents) == [center.id_of(5)]
    assert len(second.of(Unchanged)) == len(first.documents) - 1


def test_an_article_that_turned_private_is_named(center, read):
    first = read()
    center.articles[5].restricted = True
    del center.articles[6]
    private = read(after=first).reasons(Private)
    assert center.id_of(5) in private
    assert center.id_of(6) not in private


def test_a_rate_limit_is_waited_out(center, read, waits):
    center.fail(center.SECOND_PAGE, rate_limit(7), times=2)
    reading = read()
    assert reading.is_complete and "Warranty" in titles(reading)
    assert waits == [7, 7]


@pytest.mark.parametrize(
    "failure",
    [Response(503), Response(200, LOGIN_PAGE), as_json({}), rate_limit(3600), Response(401)],
    ids=["outage", "login page", "other JSON", "long rate limit", "expired credential"],
)
def test_a_failure_on_page_two_leaves_the_listing_incomplete(center, read, failure):
    first = read()
    center.fail(center.SECOND_PAGE, failure)
    second = read(after=first)
    assert not second.is_complete
    assert Unchanged(center.id_of(1)) in second.findings
    assert not second.of(Gone) and not second.reasons(Private).keys() & first.versions.keys()


def test_credentials_follow_no_redirect_to_another_origin(center, read, website):
    center.fail(center.SECOND_PAGE, redirect(f"{website.url}/articles"))
    assert not read(internal=True).is_complete
    assert website.requests == []


def test_a_wrong_credential_is_named_but_not_shown(center, read):
    reading = read(env=dict.fromkeys(center.environment, "wrong-credential"), internal=True)
    assert "401" in reading.error and next(iter(center.environment)) in reading.error
    assert "wrong-credential" not in reading.error


def test_one_article_by_id_or_address(center, read):
    first = read()
    center.articles[5].body = "<p>Changed.</p>"
    for target in (center.id_of(5), first.documents[center.id_of(5)].url):
        assert [found.text for found in read(after=first, only=target).findings] == ["Changed."]
    del center.articles[5]
    assert read(after=first, only=center.id_of(5)).findings == [Gone(center.id_of(5))]


def test_patterns_match_an_articles_address(read):
    assert titles(read(exclude=["5"])) == {"Refunds", "Warranty"}


@pytest.mark.parametrize("center", [Intercom, Freshdesk], indirect=True)
def test_a_missing_credential_is_named(center, read):
    assert next(iter(center.environment)) in read(env={}).error
    assert center.requests == []


@only_on(Zendesk)
def test_zendesk_is_anonymous_by_default(center, read):
    first = read(env={})
    assert titles(first) == {"Refunds", "Shipping", "Warranty"}
    center.articles[5].restricted = True
    assert list(read(env={}, after=first).reasons(Private)) == ["5/en-us"]
    assert not any(request.headers["Authorization"] for request in center.requests)


@only_on(Zendesk)
def test_a_private_zendesk_needs_oauth(center, read):
    center.requires_login = True
    assert "ZENDESK_OAUTH_TOKEN" in read(env={}).error
    assert "Refunds" in titles(read(env={"ZENDESK_OAUTH_TOKEN": center.TOKEN}, internal=True))


@only_on(Zendesk)
def test_a_zendesk_that_requires_login_is_not_for_everyone(center, read):
    first = read()
    center.requires_login = True
    second = read(after=first)
    assert first.versions.keys() <= second.reasons(Private).keys()
    assert not second.versions


@only_on(Zendesk)
def test_zendesk_unknown_visibility_is_private(center, read):
    article = {"id": 9, "locale": "en-us", "title": "T", "body": "text", "draft": False}
    center.fail("/articles", as_json({"articles": [article], "meta": {"has_more": False}}))
    assert read().reasons(Private) == {"9/en-us": "its visibility is unknown"}


@only_on(Zendesk)
@pytest.mark.parametrize("path", ["/hc/en-us", "/"])
def test_a_public_zendesk_address_is_read_through_its_api(center, read_source, path):
    center.fail("/robots.txt", Response(404))
    center.fail("/hc/", Response(403, "Just a moment"))
    center.answer = lambda request, api=center.answer: (
        redirect("/hc/en-us") if request.path == "/" else api(request)
    )
    first = read_source(center.url + path, env=center.environment)
    assert set(first.documents) == {"1/en-us", "1/ko", "5/en-us", "6/en-us"}
    assert not any(request.headers["Authorization"] for request in center.requests)
    center.fail("/api/", Response(503))
    assert "503" in read_source(center.url + path, after=first).error


@only_on(Intercom)
def test_intercom_pages_by_address_too(center, read):
    center.next_as_address = True
    assert "Warranty" in titles(read())


@only_on(Intercom)
def test_intercom_follows_no_next_link_to_another_origin(center, read, website):
    center.fail("/articles", as_json({"data": [], "pages": {"next": f"{website.url}/articles"}}))
    assert "another site" in read().error
    assert website.requests == []


@only_on(Intercom)
def test_intercom_notices_a_listing_that_shifted_or_never_ends(center, read):
    item = {"id": "1", "state": "published", "body": "text"}
    center.fail("/articles", as_json({"data": [item], "total_count": 2}), times=1)
    shifted = read()
    assert shifted.incomplete and shifted.reasons(Private) == {"1/en": "its audience is unknown"}
    center.fail("/articles", as_json({"data": [], "pages": {"next": {"starting_after": "0"}}}))
    assert "does not end" in read().error


@only_on(Confluence)
def test_a_space_that_visitors_cannot_see_is_read_only_as_internal(center, read):
    first = read(spaces=["HELP"])
    center.is_open = False
    second = read(spaces=["HELP"], after=first)
    assert "internal" in second.error
    assert second.reasons(Private).keys() == first.versions.keys()
    assert "Refunds" in titles(read(spaces=["HELP"], internal=True))


@only_on(Confluence)
def test_confluence_restrictions_are_inherited(center, read):
    center.lists_restricted_pages = True
    center.articles[7] = Article("Child", "<p>Below a restricted page.</p>")
    center.parents[7] = "3"
    assert set(read().reasons(Private)) == {"3", "7"}


@only_on(Confluence)
def test_a_page_whose_restrictions_cannot_be_read_is_not_indexed(center, read):
    center.fail("/content/5/", Response(500))
    reading = read()
    assert list(reading.reasons(Failed)) == ["5"] and "5" not in reading.documents


@only_on(Confluence)
def test_a_mistyped_space_is_named(read):
    reading = read(spaces=["HELP", "HLEP"])
    assert reading.documents and "HLEP" in reading.incomplete[0]


@only_on(Confluence)
def test_confluence_macros_keep_their_code_and_lose_their_parameters(center, read):
    center.articles[1].body = (
        '<ac:structured-macro ac:name="warning"><ac:parameter ac:name="icon">true</ac:parameter>'
        "<ac:rich-text-body><p>Back up first.</p></ac:rich-text-body></ac:structured-macro>"
        '<ac:structured-macro ac:name="code"><ac:parameter ac:name="language">xml</ac:parameter>'
        "<ac:plain-text-body><![CDATA[<a b='1'>\n  x[0]]]></ac:plain-text-body>"
        "</ac:structured-macro>"
        '<p>See <ac:link><ri:page ri:content-title="Shipping" /></ac:link>.</p>'
    )
    assert read().documents["1"].text == (
        "**Warning:**\n\nBack up first.\n\n```\n<a b='1'>\n  x[0]\n```\n\nSee Shipping."
    )


@only_on(Confluence)
@pytest.mark.parametrize("internal", [False, True])
def test_a_scoped_token_reads_through_the_gateway_and_cites_the_site(center, read, internal):
    with_classic_token = read(internal=internal).documents
    center.has_scoped_token = True
    assert "api.atlassian.com/ex/confluence/CLOUD_ID" in read(internal=internal).error
    center.location += f"{center.GATEWAY}/wiki"
    reading = read(internal=internal)
    assert reading.is_complete and reading.documents == with_classic_token


@only_on(Confluence)
@pytest.mark.parametrize("status", [403, 404])
def test_an_ancestor_that_cannot_be_asked_does_not_hide_a_public_page(center, read, status):
    center.parents |= {5: "90", 6: "5"}
    center.fail("/content/90/", Response(status))
    center.fail("/content/1/", Response(404))
    reading = read()
    assert titles(reading) == {"Shipping", "Warranty"}
    assert reading.reasons(Private) == {"1": "its visibility is unknown"}


@only_on(Intercom)
@pytest.mark.parametrize("internal", [False, True])
def test_what_intercom_keeps_from_bots_is_withdrawn(center, read, internal):
    center.kept_from_bots = {(1, "ko"), (5, "en")}
    reading = read(internal=internal)
    assert "1/en" in reading.documents
    assert {"1/ko", "5/en"} <= reading.reasons(Private).keys() - reading.documents.keys()


@only_on(Intercom)
def test_without_an_audience_an_article_is_public_if_a_visitor_sees_it(center, read):
    public = read().documents
    center.names_audience = False
    first = read()
    assert first.documents == public and "3/en" in first.reasons(Private)
    center.fail("/en/articles/5", Response(503))
    center.fail("/en/articles/6", Response(404))
    second = read(after=first)
    assert list(second.reasons(Failed)) == ["5/en"] and "6/en" in second.reasons(Private)


@only_on(Freshdesk)
def test_freshdesk_is_read_at_its_own_domain_and_cited_at_the_portal(center, read):
    documents = read(base_url="https://help.example.com/").documents
    assert documents["1/ko"].url == "https://help.example.com/ko/support/solutions/articles/1"
    center.is_custom_domain = True
    assert "custom domain" in read().error
