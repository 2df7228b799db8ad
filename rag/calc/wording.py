"""Turns a sum in English or Korean words into symbols. Other words are left, and end the try."""

import re
import unicodedata

from rag.calc.display import show_number
from rag.text.facts import numerals
from rag.text.markdown import one_line

_N = r"-?(?<!\d)\d+(?:\.\d+)?(?:/\d+)?%?"
_LIST = rf"{_N}(?:(?:,? and |, ?| & ){_N})+"
_PARTS = {word: n for word, n in numerals.ORDINALS.items() if n > 2}
_PARTS |= {"half": 2, "halves": 2, "quarter": 4, "hundredth": 100}
_PART = "|".join(_PARTS)
_ORDINALS = {**_PARTS, "second": 2}

# Shaped like a sum, but a date, phone number, hexadecimal code, opening hours or identifier.
_NOT_A_SUM = re.compile(
    r"\b0x|\b0\d+-\d|\b24[/x]7\b|^\d{3}-\d{4}$|\d(?:-|\) ?)\d{3,4}-\d{4}\b"
    r"|\b(?:19|20)\d\d[-/]\d\d?[-/]\d|\b\d\d?[-/]\d\d?[-/](?:19|20)\d\d\b|^\+\d+[ -]\(?\d"
)
# Asked whether and not what, "9-5" and "50/50" are a range and a split.
_ASKS_WHETHER = re.compile(
    r"(?!.*\b(?:what|how|tell|know|solve|work out|figure|find|answer)\b)"
    r"(?=.*\b(?:do|does|is|are|would|will|ok|okay)\b)\D*\d+[-/x]\d+\D*"
)
_PLAINLY_A_SUM = re.compile(r"[*×÷^=]|\d ?\+|calc|compute|계산")
_ASKING = re.compile(
    r"\b(?:(?:can|could|would|will|do) (?:you|u)|i (?:need|want|would like|'d like) (?:to|you to)"
    r"|(?:tell|give|show|help) me|(?:for|let) me|(?:work|figure) out"
    r"|how (?:much|many)(?! times| sq)"
    r"|what (?:do|would|will) (?:you|i|we) get(?: (?:if|when) (?:you|i|we))?"
    r"|what(?:'?s)?(?! perc|%)"
    r"|(?:the )?(?:answer|result|value|solution)(?: (?:to|of|for))?|comes? (?:out )?to"
    r"|quick question"
    r"|equals?(?: to)?|calculate|calc|compute|solve|evaluate|find|provide|know|please|pls|exactly"
    r"|hi|hey|hello|thanks|thank you|ok|okay|so|now|does|do|would|be|together)\b"
    r"|안녕하세요|안녕|혹시|계산(?: ?좀)?(?: ?(?:해 ?줘요?|해 ?주세요|해 ?줄래요?|해 ?봐|하면))?"
    r"|(?:(?<=\d)[이가] )?(?:얼마|몇|뭐|무엇)[가-힣]{0,4}|알려 ?(?:줘요?|주세요)"
    r"|(?:값|답|결과)[은이을]?"
)


def _rules(*pairs: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in pairs]


_SIGNS = _rules(
    (r"\*\*", "^"),
    (r"[×·∗⋅]", "*"),
    (r"[÷⁄]", "/"),
    (r"[−–]", "-"),
    (r"[$€£₩¥]|\b(?:dollars?|bucks|euros?|usd)\b|(?<=[\d십백천만억]) ?(?:원|달러)", ""),
    (r" ?(?:\bper ?cent\b|퍼센트|프로\b|%)", "%"),
    (r"(?<!\d)\.(?=\d)", "0."),
    (r"(?<=\d)[ _'](?=\d{3}(?![\d/]))", ","),
    (r"\bsubs?t?ract\b", "subtract"),
    (r"\bmu(?:lt[ia]|ti|li)pl(?=y|ied)", "multipl"),
    (r"^what%", "what percent"),
)
_KOREAN = _rules(
    (r"^(.+?)에서 (.+?)[을를]? ?빼[가-힣]*", r"\1 - \2"),
    (r"^(.+?)[을를] (.+?)으?로 ?나[누눈눠][가-힣]*", r"\1 / \2"),
    (r"^(.+?)(?:에다?|[와과]|이?랑|하고) (.+?)(?:[을를] ?| )(?:더[하한해][가-힣]*)$", r"\1 + \2"),
    (r"^(.+?)(?:에다?|[와과]|이?랑|하고) (.+?)(?:[을를] ?| )(?:곱[하한해][가-힣]*)$", r"\1 * \2"),
    (r"^(.+?)[와과] (.+?)의 합", r"\1 + \2"),
    (r"^(.+?)(?:의|에서) (\S+%) ?할인[가-힣]*", r"\1 - \2"),
    (r"더하기|플러스", " + "),
    (r"빼기|마이너스", " - "),
    (r"곱하기", " * "),
    (r"나누기", " / "),
    (r"(\S+?)의 제곱근", r"sqrt \1"),
    (r"루트", " sqrt "),
    (r"의? ?세제곱", " ^ 3 "),
    (r"의 ?([^\s의]+?) ?(?:승|제곱)", r" ^ \1 "),
    (r"의? ?제곱", " ^ 2 "),
    (r"의 ?절?반", " / 2 "),
    (r"의 ?(\S+?) ?배", r" * \1"),
    (r"의 ?(?=\S+%)", " * "),
    (r"팩토리얼", "!"),
    (r"(?:[은는을를]|하면|이면)요? *$", ""),
)
_ENGLISH = _rules(
    (rf"what(?:%| percent(?:age)?) (?:of ({_N}) is ({_N}))", r"\2 / \1 * 100"),
    (
        rf"({_N}) (?:is what(?:%| percent(?:age)?)|as a(?:%| percentage)) of ({_N})",
        r"\1 / \2 * 100",
    ),
    (r"\b(?:is|are|the|an?)\b", " "),
    (r"\s+", " "),
    (rf"({_N}%) (?:off(?: of| on)?|discount (?:on|off|of)) ({_N})", r"\2 - \1"),
    (rf"({_N}%) (?:tip|tax|vat|interest|commission) (?:on|of|for) ({_N})(?: bill)?", r"\1 * \2"),
    (rf"(?:increase|raise) ({_N}) by ({_N})", r"\1 + \2"),
    (rf"(?:decrease|reduce) ({_N}) by ({_N})", r"\1 - \2"),
    (rf"how many times (?:can |will )?({_N}) (?:go|goes|fit|fits) in(?:to)? ({_N})", r"\2 / \1"),
    (
        rf"(?:area of|how many square \w+(?: in)?) ({_N}) ?(?:by|x|\*) ?({_N})"
        r"(?: (?:foot|feet|ft|meters?|metres?))?(?: (?:room|rectangle|floor|wall))?",
        r"\1 * \2",
    ),
    (rf"(?:subtract|take(?: away)?) ({_N}) (?:away )?from (.+)", r"\2 - \1"),
    (rf"({_N}) subtracted from ({_N})", r"\2 - \1"),
    (
        rf"(?:split|divide) ({_N}) (?:into |between |among )?({_N}) (?:ways|people|parts)",
        r"\1 / \2",
    ),
    (r"^ ?divide (.+) (?:by|into) (.+)", r"(\1) / (\2)"),
    (r"^ ?multiply (.+) (?:by|and|with|times) (.+)", r"(\1) * (\2)"),
    (rf"\badd ({_N}) (?:to|with) ({_N})", r"\1 + \2"),
    (r"^ ?(?:add(?: up)?|sum(?: of)?|total of) (?=.*(?:\+|plus))", ""),
    (r"\b(?:square ?root|sq\.? root|sqrt)(?: of)?|√", " sqrt "),
    (r"\b(?:cubed?|cubic) root(?: of)?", " cbrt "),
    (r"\bnatural log(?:arithm)?(?: of)?|\bln of", " ln "),
    (r"\bantilog(?:arithm)?(?: of)?", " 10 ^ "),
    (r"\blog(?:arithm)? of", " log "),
    (rf"factorial of ({_N})", r"\1!"),
    (rf"square of ({_N})", r"\1 ^ 2"),
    (rf"cube of ({_N})", r"\1 ^ 3"),
    (r" factorial\b", "!"),
    (r"\bsquared\b", "^ 2"),
    (r"\bcubed\b", "^ 3"),
    (r"\b(?:raised )?to power(?: of)?|\braised to(?= \d+\b)", "^"),
    (r"\b(?:raised )?to (\d+)(?:(?:st|nd|rd|th)(?: power)?| power)", r"^ \1"),
    (rf"({_N}) (?:evenly )?divisible by ({_N})", r"\1 / \2"),
    (r"\b(?:plus|added to)\b", "+"),
    (rf"difference (?:between|of) ({_N}) and ({_N})", r"\1 - \2"),
    (r"\b(?:minus|negative|take away|subtract|less)\b", "-"),
    (r"\b(?:times|multiplied (?:by|with))\b|(?<=[\d)]) ?x ?(?=[-\d(])", "*"),
    (r"\bd[ei]vided?(?: \w{2,3}(?= \D?\d))?|\bover\b", "/"),
    (r"\bmod(?:ulo|ulus)?\b|(?<=\d)% ?(?=\d)", " mod "),
    (r"\b(?:twice|double)\b", "2 *"),
    (r"\btriple\b", "3 *"),
    (r"(%|/\d+\)?) of\b", r"\1 *"),
    (r"(?<=[\d)]) ?\(", " * ("),
)
_NUMBER = re.compile(rf"{numerals.ENGLISH}|(?<!\.){numerals.DIGITS_WITH_SCALE}")
_KOREAN_NUMBER = re.compile(
    rf"{numerals.SINO_WITH_DIGITS}|(?<![가-힣\d])(?:{numerals.SINO}+|{numerals.NATIVE})(?![가-힣])"
)


def to_symbols(text: str) -> str:
    text = one_line(text.replace("²", "^2").replace("³", "^3").replace("’", "'"))
    text = re.sub(r"(?<=\d) ?([¼-¾⅐-⅞])", r" + \1", text)
    text = unicodedata.normalize("NFKC", text).lower()
    if (_NOT_A_SUM.search(text) or _ASKS_WHETHER.fullmatch(text)) and not _PLAINLY_A_SUM.search(
        text
    ):
        return ""
    text, asked = _ASKING.subn(" ", _apply(_SIGNS, text))
    # "42!" alone is an exclamation.
    edges = " ?=.,:`" if asked or re.search(r"[-+*/^=]", text) else " ?=.,:`!"
    text = re.sub(r"(?<![\d)])!+|(?<=\d{3})!+$", "", text).strip(edges)
    text = _NUMBER.sub(_plain_number, one_line(text))
    if not text.isascii():
        text = _KOREAN_NUMBER.sub(_plain_number, _apply(_KOREAN, text))
    return _apply(_ENGLISH, _lists(_fractions(text))).strip()


def _apply(rules: list[tuple[re.Pattern[str], str]], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def _plain_number(match: re.Match[str]) -> str:
    as_typed = re.fullmatch(numerals.DIGITS, match[0])
    return match[0].replace(",", "") if as_typed else show_number(numerals.value_of(match[0]))


def _fractions(text: str) -> str:
    ordinal = "|".join(_ORDINALS)
    text = re.sub(rf"(?<=to the )({ordinal})\b", lambda m: f"{_ORDINALS[m[1]]}th", text)
    text = re.sub(r"\bhalf (?=\d)", "half of ", text)
    text = re.sub(rf"(?:(\d+)[ -])?\b({_PART})s?\b", lambda m: f"{m[1] or 1}/{_PARTS[m[2]]}", text)
    text = re.sub(r"(?<![\d./])(\d+) (?:and (?:an? )?)?(\d+/\d+)\b", r"(\1 + \2)", text)
    # Written without spaces, a fraction is one number: "1/2 divided by 1/4" is 2.
    if re.search(r"divided|over| / ", text):
        text = re.sub(r"(?<![\d./^])(\d+/\d+)(?![\d./^])", r"(\1)", text)
    return text


def _lists(text: str) -> str:
    def combine(match: re.Match[str]) -> str:
        numbers = re.findall(_N, match[2])
        joined = (" * " if match[1].startswith("product") else " + ").join(numbers)
        return f"({joined}) / {len(numbers)}" if match[1][:2] in ("av", "me") else f"({joined})"

    return re.sub(
        rf"\b(add(?: up)?|sum(?: of)?|(?:total|product|average|mean) of) ({_LIST})", combine, text
    )
