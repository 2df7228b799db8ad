"""Secrets as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.desk.masking import MASK, mask


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("password: {}", "Sunshine!"),
        ("password: {} and it fails", "sunshine"),
        ("my password is {}", "butterfly7"),
        ("my password is {} but it fails", "Sunshine"),
        ("my password is {}.", "sunshine"),
        ("passcode: {}", "4821"),
        ("PIN: {}", "4821"),
        ("비번 {}", "1234"),
        ("pass: {}", "Tiger2024!"),
        ("my password for the portal is {}", "Tiger2024!"),
        ("id/pw: kim / {}", "Tiger2024!"),
        ("아이디/비번 kim01/{} 입니다", "Tiger2024!"),
        ("exp 12/27 cvv {}", "123"),
        ("card {}", "4111/1111/1111/1111"),
        ("card\n{}\nfails", "4111\n1111\n1111\n1111"),
        ("Password : {}", "Zq83kd01x"),
        ("password - {}", "Zq83kd01x"),
        ("*Password:* {}", "Zq83kd01x"),
        ("**Password**: `{}`", "Zq83kd01x"),
        ("password: *{}*", "Zq83kd01x"),
        ("password: “{}”", "Zq83kd01x"),
        ("my password is: {}", "Bv72hs9Lp"),
        ("my password was {}, I think", "Bv72hs9Lp"),
        ("I log in with password {} and it fails", "Bv72hs9Lp"),
        ("Password:\n{}\nWhy does it fail?", "Sunshine"),
        ("*Password*\n{}", "Bv72hs9Lp"),
        ("my API key is\r\n\r\n{}", "a81Kd92jQx"),
        ("token:\n```\n{}\n```", "a81Kd92jQx"),
        ("password: password: {}", "Bv72hs9Lp"),
        ("비밀번호 : {} 입니다", "qwer1234"),
        ("비번은{}이에요", "qwer1234!"),
        ("패스워드가 {}인데", "qwer1234!"),
        ("card {}.", "4111.1111.1111.1111"),
        ("card {} declined", "4111 - 1111 - 1111 - 1111"),
        ("card {} 12.29", "4111 . 1111 . 1111 . 1111"),
        ("card {}", "4111–1111–1111–1111"),
        ("card {}", "4111  1111  1111  1111"),
    ],
)
def test_a_secret_is_masked_however_it_is_set_out(template, secret):
    assert mask(template.format(secret)).endswith(template.format(MASK).partition(MASK)[2])
    assert secret not in mask(template.format(secret))


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password\nThanks!",
        "Reset password:\nWhere is the link?",
        "my password is incorrect",
        "My password is Wrong!",
        "my password is never accepted",
        "password: required",
        "my password is case-sensitive?",
        "how do I pin 2024 reports, or pass 5000 as the limit?",
        "password reset - broken since Monday",
        "password - anyone know how to change it?",
        "passwordless login with OAuth2",
        "the password page gives error500 at /reset",
        "비밀번호가 iPhone에서 저장이 안 돼요",
        "비밀번호는 어디서 바꾸나요?",
        "version 4.1.1.1 on 10.0.0.1, 2026-01-02 - 2026-01-09",
    ],
)
def test_talk_about_passwords_stays(text):
    assert mask(text) == text


@given(
    st.sampled_from(["password", "Password", "PASSWORD", "pw", "비밀번호"]),
    st.sampled_from(["", "*", "**", "_", "`"]),
    st.sampled_from([":", " :", "=", " is", " is:", " ->"]),
    st.sampled_from([" ", "  ", "\n", "\r\n", "\t"]),
)
def test_every_layout_of_a_label(name, emphasis, sign, gap):
    for label in (f"{emphasis}{name}{sign}{emphasis}", f"{emphasis}{name}{emphasis}{sign}"):
        assert "Zq83kd01x" not in mask(f"Hello\n{label}{gap}Zq83kd01x\nHelp?")
