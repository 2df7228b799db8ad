import gzip
import itertools
import socket
from contextlib import closing

import pytest

from ingestion.sources import http
from ingestion.sources.base import SourceError
from ingestion.sources.http import Client, FetchError
from ingestion.sources.limits import Limits
from ingestion.sources.origin import within_origin
from tests.standins.http import HANG, Drip, Response, redirect


def get(website, **limits):
    slept = []
    with closing(Client(website.url, Limits(sleep=slept.append, **limits))) as client:
        return client.follow(f"{website.url}/a"), slept


@pytest.mark.parametrize(
    ("url", "named", "allowed"),
    [
        ("https://www.example.com/a", "http://example.com", True),
        ("https://EXAMPLE.com:443/a", "https://www.example.com", True),
        ("http://example.com/a", "https://example.com", False),
        ("https://example.com:8443/", "https://example.com", False),
        ("https://docs.example.com/", "https://example.com", False),
        ("https://example.com.example.org/", "https://example.com", False),
        ("https://example.com@example.org/", "https://example.com", False),
        ("https://example.org\\@example.com/", "https://example.com", False),
        ("ftp://example.com/", "https://example.com", False),
        ("https://[/", "https://example.com", False),
    ],
)
def test_an_origin_includes_only_its_www_and_https_forms(url, named, allowed):
    assert within_origin(url, named) is allowed


def test_a_passing_failure_is_tried_again(website):
    website.pages["/a"] = Response(200, gzip.compress(b"hello"), {"Content-Encoding": "gzip"})
    website.fail("/a", Response(502), times=2)
    reply, slept = get(website)
    assert (reply.body, slept) == (b"hello", [0.5, 1])


def test_retry_after_may_be_a_date(website):
    website.fail("/a", Response(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}))
    reply, slept = get(website)
    assert (reply.status, slept) == (429, [0] * 5)


def test_silence_ends_in_a_timeout(website):
    website.fail("/a", HANG)
    with pytest.raises(FetchError, match=r"no answer within 0\.05 s"):
        get(website, timeout_seconds=0.05)


@pytest.fixture
def short_deadline(monkeypatch):
    """Far below the limit on silence, so that only the deadline can end a request."""
    monkeypatch.setattr(http, "TIMEOUTS_PER_REQUEST", 0.005)


@pytest.mark.parametrize("start", [b"X-Slow: ", b"\r\n"], ids=["headers", "body"])
def test_a_dripping_reply_has_a_deadline(website, short_deadline, start):
    website.fail("/a", Drip(b"HTTP/1.1 200 OK\r\n" + start))
    with pytest.raises(FetchError, match=r"still not complete after 0\.15 s"):
        get(website)


def test_the_deadline_covers_the_tls_handshake(short_deadline):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        client = Client(url, Limits())
        with closing(client), pytest.raises(FetchError, match="still not complete"):
            client.fetch(url)


def test_redirects_share_one_deadline(website):
    website.pages["/a"] = redirect("/a")
    with pytest.raises(FetchError, match="still not complete after 300 s"):
        get(website, clock=itertools.count(step=100).__next__)
    assert len(website.requests) == 3


def test_redirects_are_limited(website):
    website.pages["/a"] = redirect("/a")
    with pytest.raises(FetchError, match="more than 10 redirects"):
        get(website)


@pytest.mark.parametrize(
    ("origin", "credential", "problem"),
    [
        ("http://example.com", "Bearer a", "only over https"),
        ("https://example.com", "a\nb", "stray"),
    ],
)
def test_a_credential_is_refused_before_anything_is_sent(origin, credential, problem):
    with closing(Client(origin, Limits())) as client, pytest.raises(SourceError, match=problem):
        client.authorize(credential)
