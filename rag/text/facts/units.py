"""The units that are told apart, by their names in several languages."""

import re

_NAMES = {
    "millisecond": "ms milliseconds? 밀리초",
    "second": "seconds? secs? 초 秒 segundos? secondes? sekunden?",
    "minute": "minutes? mins? 분 分钟 分間 minutos? minuten",
    "hour": "hours? hrs? h 시간 个?小时 時間 horas? heures? stunden?",
    "day": "days? 영업일 일 天 个?工作日 営業日 日 d[ií]as? jours? tage?n?",
    "week": "weeks? wks? 주일 주 周 週間 个?星期 semanas? semaines? wochen?",
    "month": "months? mos? 개월 달(?!러) 个月 [ヶかカ]月 mes(?:es)? mois monate?n?",
    "year": "years? yrs? 년 年 años? anos? jahre?n?",
    "percent": r"% percent(?:age)? per\scent 퍼센트 프로(?![그젝필모세])",
    "dollar": r"\$ (?:us\s)?dollars? usd bucks 달러 불(?![가러]) 美元 ドル",
    "cent": "cents? ¢ 센트",
    "euro": "€ euros? eur 유로 欧元 ユーロ",
    "pound": "£ pounds? gbp lbs? 파운드",
    "won": "₩ won(?!') krw 원",
    "yen": "¥ yen jpy 엔 円",
    "kilobyte": "ki?b kilobytes? 킬로바이트",
    "megabyte": "mi?b megabytes? 메가바이트 메가",
    "gigabyte": "gi?b gigabytes? 기가바이트 기가",
    "terabyte": "ti?b terabytes? 테라바이트",
    "gram": "g grams? 그램",
    "kilogram": "kgs? kilos? kilograms? 킬로그램",
    "millimetre": "mm millimet(?:er|re)s?",
    "centimetre": "cm centimet(?:er|re)s? 센티미터",
    "kilometre": "km kilomet(?:er|re)s? 킬로미터",
    "metre": "m met(?:er|re)s? 미터",
    "mile": "miles? 마일",
    "millilitre": "ml millilit(?:er|re)s?",
    "litre": "l lit(?:er|re)s? 리터",
}
_GROUPS = (f"(?P<{unit}>{'|'.join(names.split())})" for unit, names in _NAMES.items())
UNIT = re.compile(f"(?:{'|'.join(_GROUPS)})(?![a-z])")
"""Its `lastgroup` is the unit."""

# A month is no fixed number of days, so those two don't convert.
SIZES = {
    "millisecond": ("time", 1),
    "second": ("time", 1000),
    "minute": ("time", 60_000),
    "hour": ("time", 3_600_000),
    "day": ("time", 86_400_000),
    "week": ("time", 604_800_000),
    "month": ("calendar", 1),
    "year": ("calendar", 12),
    "cent": ("dollars", 1),
    "dollar": ("dollars", 100),
    "gram": ("mass", 1),
    "kilogram": ("mass", 1000),
    "millimetre": ("length", 1),
    "centimetre": ("length", 10),
    "metre": ("length", 1000),
    "kilometre": ("length", 1_000_000),
    "millilitre": ("volume", 1),
    "litre": ("volume", 1000),
}


def units_named(text: str) -> set[str | None]:
    """Anywhere in a lower-case text, as in a table's header."""
    text = re.sub(r"\bage\b", "years", text)
    return {named.lastgroup for named in re.finditer(f"(?<![a-z]){UNIT.pattern}", text)}
