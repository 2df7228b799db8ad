"""Tells an error code from the other numbers in a message."""

import re

_CODE = r"(?a:[A-Z]{0,8}[-_]?\d{2,}(?:[-.]\d+)*[A-Z]?\b)(?! (?:min|sec|hour|day|time)|[분초번회])"
_ERROR_CODE = re.compile(
    rf"(?:\berr(?:or)?|오류|에러)(?: ?(?:code|number|코드))?:? ?#?({_CODE})"
    rf"|(?<![\w.-])({_CODE}) ?(?:error\b|오류|에러)"
    r"|(?a:\b((?:E|ERR)[-_]?\d{3,}|ERR(?:OR)?_\w+)\b)",
    re.I,
)


def error_codes(text: str) -> list[str]:
    return ["".join(groups) for groups in _ERROR_CODE.findall(text)]
