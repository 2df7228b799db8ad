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
# In these, the first group is what announces the secret, and it stays.
_IN_ADDRESS = re.compile(
    r"(://[^/\s:@]{0,100}:)[^/\s]{1,200}(?=@)"
    r"|(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{16,}"
)
_AFTER_NAME = re.compile(
    r"((?:password|passwd|pwd|secret|token|(?:api|access|private|secret)[ _-]?key"
    r"|비밀번호|비번|토큰|API ?키)[\"']?(?: ?[:=] ?| is |[은는] )[\"'`]?|\b(?:Bearer|Basic) )"
    r"((?:(?!&\w+=)[!#-&(-_a-~]){6,})",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[<$\[{%*]|https?:|your|[A-Z_]+$|x{4}|\.{3}", re.ASCII)
_DIGIT_RUN = re.compile(r"(?<![\dA-Za-z_/])(?<!\d\.)\d+(?:[ \u00a0-]\d+)*(?![\dA-Za-z_]|\.\d)")
_CARD_NETWORK = re.compile(
    r"3[47]\d{13}|3[0689]\d{12}|4\d{12}|(?:2[2-7]|35|4\d|5[0-8]|6\d|9[04])\d{14}|[46]\d{18}"
)


def mask(text: str) -> str:
    text = _TOKEN.sub(MASK, _PRIVATE_KEY.sub(MASK, text))
    text = _IN_ADDRESS.sub(lambda match: (match[1] or match[2]) + MASK, text)
    return _DIGIT_RUN.sub(_mask_cards, _AFTER_NAME.sub(_mask_value, text))


def _mask_value(match: re.Match[str]) -> str:
    """An ordinary word, as in "my token is expired", is not a secret."""
    name, value = match[1], match[2].rstrip(".,;:)?")
    is_word = re.fullmatch(r"[A-Za-z][a-z]*(?:[-/_][a-z]+)*!*|\d+-[a-z-]+", value)
    is_short_bearer = name.lower().startswith(("bearer", "basic")) and len(value) < 16
    if (is_word and "=" not in name) or is_short_bearer or _PLACEHOLDER.match(value):
        return match[0]
    return name + MASK + match[2][len(value) :]


def _mask_cards(match: re.Match[str]) -> str:
    """A card may be followed or preceded by other numbers, such as its expiry date."""
    parts = re.split(r"(\D)", match[0])
    start = 0
    while start < len(parts):
        for end in range(min(len(parts), start + 9), start, -2):
            if _is_card(parts[start:end:2]):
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
