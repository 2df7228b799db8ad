"""The report as one HTML page that loads nothing and runs no script."""

import re
from difflib import SequenceMatcher

from jinja2 import Environment, PackageLoader, StrictUndefined

from bots.insights.report.charts import Chart, recent_days, stacked_chart
from bots.insights.shapes import BANDS, ENDINGS, EVIDENCE, Report
from rag.text.markdown import CONTROL


def render_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "compact": _compact, "against": _against}
    environment.tests["web_address"] = lambda url: url.lower().startswith(("https://", "http://"))
    page = environment.get_template("page.html").render(
        report=report, bands=BANDS, endings=ENDINGS, evidence=EVIDENCE, charts=_charts(report)
    )
    return CONTROL.sub(" ", page)


def _charts(report: Report) -> dict[str, Chart]:
    if not report.days:
        return {}
    days = recent_days(report.days)
    return {
        "cases": stacked_chart(days, lambda day: day.totals.endings()),
        "questions": stacked_chart(days, lambda day: day.totals.bands()),
        "latency": stacked_chart(
            days,
            lambda day: {
                "median": day.usage.median_ms,
                "slow": day.usage.p95_ms - day.usage.median_ms,
            },
        ),
        "tokens": stacked_chart(days, lambda day: {"median": day.usage.tokens}),
    }


def _compact(number: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.1f}".removesuffix(".0") + suffix
    return str(number)


def _against(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the other text lacks it."""
    words, others = (re.findall(r"\w+[^\S\n]*|\s+|.", side) for side in (text, other))
    bare, other_bare = ([word.strip() for word in side] for side in (words, others))
    steps = SequenceMatcher(None, bare, other_bare, autojunk=False).get_opcodes()
    return [("".join(words[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j]
