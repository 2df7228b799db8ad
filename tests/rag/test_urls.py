import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.urls import is_loopback, require_url, web_url


@pytest.mark.parametrize(
    "text", ["https://도움말.example/a b", "HTTP://[::1]:80", "http://my_db:8/"]
)
def test_a_whole_address_is_kept_as_typed(text):
    assert require_url(text) == text


@pytest.mark.parametrize(
    "text",
    ["example.com", "ftp://a", "http://", "http://a:0", "http://a:x", "http://a b/", "https://[/"],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="starts with http:// or https://"):
        require_url(text)


@given(st.text("a.:/@[]\\%#-1 é\ud800\n"))
def test_no_text_makes_the_check_raise(rest):
    url = web_url(f"http://{rest}")
    assert url is None or url.host


def test_loopback_is_decided_by_the_host():
    assert all(map(is_loopback, ["http://LOCALHOST:1", "ws://127.0.0.2", "http://[::1]/"]))
    assert not is_loopback("http://localhost.example.com/")
