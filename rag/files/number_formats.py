"""Numbers and dates as a spreadsheet shows them, by ECMA-376's format codes."""

import calendar
import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

Moment = datetime.date | datetime.time | datetime.timedelta

MAX_CODE_CHARACTERS = 255
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|오전/오후|e[+-]|y+|m+|d+|h+|s+|a{3,4}|.', re.I
)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?[\d.]+)\]")
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
_DIGITS = ("0", "#", "?")
_BY_THE_READERS_LOCALE = ("general", "mm-dd-yy", "m/d/yy h:mm")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)


def unformatted(value: float | Moment, code: str = "") -> str:
    """With all its digits, for a program to read."""
    if isinstance(value, int | float):
        return f"{value * 100:.12g}%" if "%" in code else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00")


def formatted(value: float | str | Moment, code: str) -> str:
    """A date whose order depends on the reader's computer is written year first."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:MAX_CODE_CHARACTERS]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if isinstance(value, str):
        tokens = sections[-1] if len(sections) > 3 or "@" in sections[-1] else ["@"]
        return "".join(value if token == "@" else _literal(token) for token in tokens)
    if code.lower() in ("", *_BY_THE_READERS_LOCALE):
        return unformatted(value)
    if not isinstance(value, int | float):
        return _moment(value, sections[0])
    tokens, sign = _section_for(value, sections[:3])
    text = " ".join(_number(abs(Decimal(f"{value:.15g}")), tokens).split())
    return sign * bool(re.search("[1-9]", text)) + text


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], str]:
    sign = "-" * (value < 0)
    tests = [next(filter(None, map(_CONDITION.match, tokens)), None) for tokens in sections]
    if any(tests):
        for tokens, test in zip(sections, tests, strict=True):
            if not test or getattr(operator, _COMPARISONS[test[1]])(value, float(test[2])):
                return tokens, sign
        return ["General"], sign
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # Where only its colour says that it is negative, text needs the sign.
        is_marked = list(map(_literal, sections[1])) != list(map(_literal, sections[0]))
        is_marked &= bool(re.search(r"[^\s\d#?.,$€£₩¥%]", "".join(map(_literal, sections[1]))))
        return sections[1], "" if is_marked else sign
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    marked = {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}
    return marked.get(token[0], token)


def _number(value: Decimal, tokens: list[str]) -> str:
    value *= 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        whole = unformatted(float(value))
        return "".join(whole if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    while tokens[start:end].count("/") and end < len(tokens) and tokens[end].isdecimal():
        end += 1
    if fixed := re.match(r"/\d+", "".join(tokens[end:])):
        end += len(fixed[0])
    pattern = tokens[start:end]
    while tokens[end : end + 1] == [","]:
        value, end = value / 1000, end + 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    return before + _digits(value, pattern) + after


def _digits(value: Decimal, tokens: list[str]) -> str:
    if fraction := re.search(r"[?#]/([?#]+|\d+)$", "".join(tokens)):
        return _fraction(value, fraction[1], is_mixed=" " in map(_literal, tokens))
    if mark := next((token for token in tokens if token.upper() in ("E+", "E-")), None):
        at, power = tokens.index(mark), value.adjusted() if value else 0
        return f"{_digits(value.scaleb(-power), tokens[:at])}E{power:+0{len(tokens) - at}}"
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = tokens[:point], tokens[point + 1 :]
    rounded = value.quantize(Decimal(1).scaleb(-sum(map(right.count, _DIGITS))), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(left.count("0"))
    if "," in left:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:
        whole = _placed(whole[::-1], left[::-1], backwards=True)
    decimals = _placed(decimals.rstrip("0").ljust(right.count("0"), "0"), right)
    return f"{whole}.{decimals}" if decimals else whole


def _placed(digits: str, tokens: list[str], backwards: bool = False) -> str:
    """Between the literals of a pattern such as 000-0000. The last place takes what is over."""
    rest = iter(digits)
    parts = [next(rest, "") if token in _DIGITS else _literal(token) for token in tokens]
    parts += rest
    return "".join(reversed(parts) if backwards else parts)


def _fraction(value: Decimal, below: str, is_mixed: bool) -> str:
    if below.isdecimal() and int(below):
        above, under = round(value * int(below)), int(below)
    else:
        above, under = Fraction(value).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    whole, above = divmod(above, under) if is_mixed else (0, above)
    return f"{whole or ''} {above}/{under}".strip() if above else str(whole)


def _moment(value: Moment, tokens: list[str]) -> str:
    origin = datetime.datetime.fromisoformat("1899-12-30")
    if isinstance(value, datetime.timedelta):
        when = origin + value
    elif isinstance(value, datetime.time):
        when = datetime.datetime.combine(origin, value)
    else:
        when = datetime.datetime.fromisoformat(value.isoformat())
    keys, seconds = [token.lower() for token in tokens], round((when - origin).total_seconds())
    korean = any(key.endswith("412]") for key in keys)
    noon = ("오전", "오후") if korean else ("AM", "PM")
    halves = {"am/pm": noon, "a/p": ("A", "P"), "오전/오후": ("오전", "오후")}
    weekday = "월화수목금토일"[when.weekday()]
    names = {key: pair[when.hour >= 12] for key, pair in halves.items()} | {
        "yy": f"{when:%y}",
        "mmm": calendar.month_abbr[when.month],
        "mmmm": calendar.month_name[when.month],
        "mmmmm": calendar.month_name[when.month][0],
        "ddd": weekday if korean else calendar.day_abbr[when.weekday()],
        "dddd": f"{weekday}요일" if korean else calendar.day_name[when.weekday()],
        "aaa": weekday,
        "aaaa": f"{weekday}요일",
    }
    hour = when.hour if halves.keys().isdisjoint(keys) else when.hour % 12 or 12
    numbers = {"y": when.year, "m": when.month, "d": when.day, "h": hour, "s": when.second}
    elapsed = {"h": seconds // 3600, "m": seconds // 60, "s": seconds}
    units = [found[1] if (found := re.fullmatch(r"\[?([ymdhs])\1*\]?", k)) else "" for k in keys]
    parts = []
    for at, (key, unit) in enumerate(zip(keys, units, strict=True)):
        if key in names or not unit:
            parts.append(names.get(key) or _literal(tokens[at]) * (key != "@"))
        elif key[0] == "[":
            parts.append(f"{elapsed[unit]:0{len(key) - 2}}")
        else:
            beside = "".join(units[:at]).endswith("h") or "".join(units[at + 1 :]).startswith("s")
            parts.append(f"{when.minute if unit == 'm' and beside else numbers[unit]:0{len(key)}}")
    return "".join(parts).strip()
