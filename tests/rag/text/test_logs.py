import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.text.logs import cut, errors_in, without_colours

PYTHON = """Traceback (most recent call last):
  File "/app/errors.py", line 3, in pay
    raise QuotaError(reason)
shop.QuotaError: the quota is used up"""
JAVA = """java.lang.IllegalStateException: no session
\tat com.shop.ErrorFilter.run(ErrorFilter.java:12)
Caused by: java.net.ConnectException: Connection refused
\t... 12 more"""


def messages(log):
    return [error.message for error in errors_in(without_colours(log))]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("2026-03-01 10:00:01,123 [main] ERROR Upload failed: E42", ["Upload failed: E42"]),
        ("\x1b[2m10:00:01\x1b[0m \x1b[1;31mERROR\x1b[0m disk is full", ["ERROR disk is full"]),
        ("Mar  1 10:00:01 web sshd[7]: Permission denied", ["web sshd[7]: Permission denied"]),
        ('time="2026-03-01T10:00:01Z" level=error msg="no seat"', ['level=error msg="no seat"']),
        ("2026/03/01 10:00:01 [crit] worker is gone", ["[crit] worker is gone"]),
        ("npm ERR! code E403", ["code E403"]),
        ("[01/Mar/2026:10:00:01 +0000] GET /a HTTP/1.1 429", ["GET /a HTTP/1.1 429"]),
        ("[10:00:01] 결제에 실패했습니다", ["결제에 실패했습니다"]),
        ('{"level":50,"time":1,"msg":"sync","err":{"message":"no key"}}', ["sync no key"]),
        ('web-1 | {"severity":"ERROR","message":"\\uc624\\ub958 7"}', ["오류 7"]),
        ('{"error":{"code":"rate_limited","message":"Slow down"}}', ["rate_limited Slow down"]),
        (json.dumps({"log": PYTHON}), ["shop.QuotaError: the quota is used up"]),
        ('ERROR charge: {"message":"No funds"}', ['ERROR charge: {"message":"No funds"}']),
        (PYTHON, ["shop.QuotaError: the quota is used up"]),
        (JAVA, [JAVA.split("\n")[2], JAVA.split("\n")[0]]),
        ("WARN slow disk\nERROR a b\nit failed", ["ERROR a b", "it failed", "WARN slow disk"]),
        ("INFO retrying the failed job\n12 passed, 0 failed\nerrors=0", []),
        ('{"level":"info","msg":"error page loaded"}\n{"msg":"ok","error":null}', []),
    ],
)
def test_the_error_lines_are_found(log, expected):
    assert messages(log) == expected


def test_repeats_count_once_but_codes_tell_errors_apart():
    log = [f"ERROR job {n} (req a{n:07x}) got 503 after {n}ms" for n in range(50)]
    assert messages("\n".join(["ERROR got 401", "ERROR got 403", *log])) == [
        log[-1],
        "ERROR got 403",
        "ERROR got 401",
    ]


def test_an_error_keeps_its_first_frames():
    (error,) = errors_in("TypeError: x is undefined\n" + "    at run (a.js:1)\n" * 50)
    assert error.frames == ["    at run (a.js:1)"] * 6


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(st.sampled_from(['{"', 'error":', "}", "[", " ", "\n", "ERROR", "1", "\x1b[", ","]))
)
def test_any_text_is_borne_and_cut_between_words(pieces):
    text = "".join(pieces)
    assert all(messages(text))
    short = cut(text, 9)
    assert len(short) <= 9 and text.startswith(short)
    assert not short or text[len(short) :][:1] in ("", " ", "\n", ",")
