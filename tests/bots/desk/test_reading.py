"""Masking and quoting: what the desk does with a message's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bots.desk.masking import MASK, mask
from rag.text.markdown import escape, link

BODY = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("my {} fails", prefix + BODY) for prefix in ("xoxb-1-", "xapp-1-", "ghp_", "sk-proj-")),
        *(("토큰은 {}입니다", prefix + BODY) for prefix in ("sk_live_", "github_pat_", "AIza")),
        ("key `{}`", "AKIA" + "A1" * 8),
        ("{}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("bot {}.", f"M{BODY[:23]}.{BODY[:6]}.{BODY}"),
        ("curl -H 'Authorization: Bearer {}' x", BODY),
        ("postgres://ann:{}@db/shop", "p@ss"),
        ("https://hooks.slack.com/services/{}", f"T1/B1/{BODY}"),
        ("https://x.test/?api_key={}", BODY),
        ("https://x.test/?token={}&page=2", BODY),
        ('{{"password": "{}"}}', "hunter22"),
        ("AWS_SECRET_ACCESS_KEY={}", f"{BODY}/+"),
        ("my password is {}, why?", "Tr0ub4dor!"),
        ("비밀번호는 {}인데요", "qwer1234!"),
        ("see\n{}\nwhy", f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----"),
        ("card {} declined", "4111 1111 1111 1111"),
        ("card {} 12/29 123", "5555-5555-5555-4444"),
        ("order 12 {}.", "3782 822463 10005"),
        ("카드번호{}로 결제", "4242424242424242"),
        ("card={}", "4242424242424242"),
    ],
)
def test_secrets_are_masked_and_the_rest_stays(template, secret):
    assert mask(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "my token is expired and my password is wrong.",
        "Password: forgotten. How do I reset it?",
        "error: token: invalid_grant",
        "the API key is read-only",
        "my password is 12-characters long",
        "Authorization: Bearer YOUR_API_TOKEN_HERE or token=<your-token>",
        "Basic authentication-related settings",
        "order 4111111111111112, tracking 9400111899223197428490",
        "call 010-1234-5678 on 2026-01-02 at 1767312000000",
        "what is 4111111111111111.5 + 0.4111111111111111",
        "https://discord.com/channels/4111111111111111/1",
        "ask-me-anything-about-the-task-scheduler",
        "commit 3a56c95e1f0b4d2a8c7e6f5a4b3c2d1e0f9a8b7c",
    ],
)
def test_ordinary_words_and_numbers_stay(text):
    assert mask(text) == text


@given(
    st.lists(st.sampled_from([*"4 1-.:=/@가", "4111", "token", "sk-", BODY, "://"])).map("".join)
)
def test_a_card_is_masked_whatever_surrounds_it(noise):
    assert "4242" not in mask(f"{noise} ; 4242 4242 4242 4242 ; {noise}")


@given(st.text("ab1. \n\\`*_[]()~|#>+-=!", max_size=30))
def test_escaped_text_renders_as_itself(text):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(escape(text))
    inline = [token for block in blocks for token in block.children or []]
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert "".join("".join(token.content for token in inline).split()) == "".join(text.split())


def test_only_web_addresses_become_links():
    assert link("a]b", "https://h.test/a (1)") == "[a\\]b](https://h.test/a%20%281%29)"
    assert link("a", "javascript:alert(1)") == "a"
