"""Hides pasted credentials and card numbers before a message is stored or sent anywhere."""

import re

MASK = "[masked]"

_TOKEN_FORMS = (
    r"xox[a-z][.-][\w.-]{8,}\w",  # Slack
    r"xapp-[\w-]{8,}",
    r"gh[pousr]_[A-Za-z0-9]{16,}",  # GitHub
    r"github_pat_\w{20,}",
    r"(?:glpat|tvly)-[\w-]{16,}",  # GitLab, Tavily
    r"sk-(?=[\w-]{0,200}[A-Z0-9])[\w-]{16,}",  # OpenAI, Anthropic
    r"(?:[sr]k_(?:live|test)|whsec|hf|npm|shp[a-z]{2})_[A-Za-z0-9]{16,}",  # Stripe and others
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"(?:AIza|ya29\.)[\w-]{30,}",  # Google
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # JSON Web Token
    r"[MNO][\w-]{22,30}\.[\w-]{6}\.[\w-]{25,}",  # Discord
)
_TOKEN = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKEN_FORMS)})", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:.*?-----END [A-Z ]{1,50}-----|.*)",
    re.DOTALL,
)
# The group is what announces the secret, and it stays.
_ANNOUNCED = re.compile(
    r"(://[^/\s:@]{0,100}:)[^/\s]{1,200}(?=@)"
    r"|(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{16,}"
    r"|(\b(?:cvv|cvc)2?:? ?)\d{3,4}(?!\d)"
    r"|((?:id|user(?:name)?|아이디) ?/ ?(?:pw|password|비번|비밀번호) ?:? ?"
    r"[^\s/]{1,80} ?/ ?)[!-~]{4,}",  # id/pw: kim / …
    re.IGNORECASE,
)
_MARKUP = r"[\"'`*_~“”‘’]{0,3}"
_VERB = (
    r"(?: (?:for|on|to|at)(?: [\w.@-]{1,40}){1,3}?)? (?:is|was)(?: now| still)?(?![a-z])|[은는이가]"
)
_AFTER_NAME = re.compile(
    r"(?P<name>(?:(?P<password>pass(?:word|wd|code|phrase)|(?<![a-z])(?:pwd?|pass(?=:)|pin(?![a-z]))"
    r"|비밀 ?번호|비번|패스워드|암호)"
    r"|secret|token|(?:api|access|private|secret)[ _-]?key|토큰|API ?키)"
    rf"{_MARKUP}(?:{_VERB})?{_MARKUP}(?P<sign>[ \t]{{0,8}}(?:[:：]|=>?|->|→|-(?= )))?"
    rf"{_MARKUP}(?P<gap>\s{{0,20}})(?:```\w{{0,9}}\n|>[ ])?{_MARKUP}|\b(?P<scheme>Bearer|Basic) )"
    r"(?=(?P<value>(?:(?!&\w+=)[!#-&(-_a-~]){4,}+))",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Za-z][a-z]*(?:[-/_][a-z]+)*!*|\d+-[a-z-]+")
_ABOUT_A_PASSWORD = re.compile(
    r"(?:[a-z]+(?:ed|ing|ly|ble)|(?:in)?(?:correct|valid)|wrong|right|forgot(?:ten)?|lost|reset"
    r"|empty|blank|none|null|weak|strong|short|long|fine|good|gone|same|broken|stolen|hidden|unknown"
    r"|password|different|secure|safe|error|help|please|thanks|cannot|must|what|where|when|true|false)!*",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[<$\[{%*]|https?:|your|[A-Z_]+$|x{4}|\.{3}", re.ASCII)
_BETWEEN_GROUPS = r"[^\S\n]{0,2}[./·‐-―−-][^\S\n]{0,2}|\s{1,3}"
_DIGIT_RUN = re.compile(rf"(?<![\dA-Za-z_/])\d+(?:(?:{_BETWEEN_GROUPS})\d+)*(?![\dA-Za-z_])")
_CARD_NETWORK = re.compile(
    r"3[47]\d{13}|3[0689]\d{12}|4\d{12}|(?:2[2-7]|35|4\d|5[0-8]|6\d|9[04])\d{14}|[46]\d{18}"
)


def mask(text: str) -> str:
    text = _TOKEN.sub(MASK, _PRIVATE_KEY.sub(MASK, text))
    text = _ANNOUNCED.sub(lambda match: match[match.lastindex or 0] + MASK, text)
    return _DIGIT_RUN.sub(_mask_cards, _mask_named(text))


def _mask_named(text: str) -> str:
    pieces, position = [], 0
    for match in _AFTER_NAME.finditer(text):
        value = match["value"].rstrip(".,;:)?")
        value = value.rstrip("".join(set("*_~") & set(match["name"][-3:])))
        if match.start() >= position and _is_secret(match, value):
            pieces += [text[position : match.end()], MASK]
            position = match.end() + len(value)
    return "".join(pieces) + text[position:]


def _is_secret(match: re.Match[str], value: str) -> bool:
    """An ordinary word, as in "my token is expired", is not a secret. A password may be one."""
    if _PLACEHOLDER.match(value) or len(value) < (4 if match["password"] else 6):
        return False
    is_word, sign = _WORD.fullmatch(value), match["sign"] or ""
    if match["scheme"]:
        return len(value) >= 16 and not is_word
    ends_line = not match.string[match.end("value") :][:80].partition("\n")[0].strip(" \r\"'`”’")
    if not sign and not re.search(_VERB, match["name"]):
        # Nothing announces it, so it has to look like a password.
        is_mixed = re.search(r"[A-Za-z]\d|\d[A-Za-z]|[A-Za-z][!@#$]\d", value) and len(value) >= 8
        is_code = value.isdigit() and (ends_line or not match["name"].isascii())
        return bool(
            match["password"] and match["gap"] and (is_mixed or is_code) and "/" not in value
        )
    if not sign and value.isalpha() and not match["name"].isascii() and not ends_line:
        return False  # In a Korean sentence, that is the name of a product.
    if not is_word or "=" in sign:
        return True
    if not match["password"] or "-" in value or _ABOUT_A_PASSWORD.fullmatch(value):
        return False
    is_set_off = sign.strip() == ":" or (value[0].isupper() and " is" in match["name"])
    return ends_line or (is_set_off and "\n" not in match["gap"])


def _mask_cards(match: re.Match[str]) -> str:
    """A card may be followed or preceded by other numbers, such as its expiry date."""
    parts = re.split(r"(\D+)", match[0])
    start = 0
    while start < len(parts):
        for end in range(min(len(parts), start + 9), start, -2):
            is_fraction = end == start + 1 and "." in parts[max(start - 1, 0) : end + 1]
            if not is_fraction and _is_card(parts[start:end:2]):
                parts[start:end] = [MASK]
                break
        start += 2
    return "".join(parts)


def _is_card(groups: list[str]) -> bool:
    digits = "".join(groups)
    if not _CARD_NETWORK.fullmatch(digits) or any(len(group) < 4 for group in groups[:-1]):
        return False
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[-1::-2])) + sum(doubled)) % 10 == 0
