"""A month of an invented shop's questions.

`python -m tests.bots.insights.sample_report docs/report.png` redraws the README's picture.
"""

import random
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bots.insights import shapes
from bots.insights.report.page import render_html

NOW = datetime(2026, 6, 30, 9, 0, tzinfo=UTC)
THREAD = "https://chat.example.com/thread/1"
MIX = {
    ("answered", 1): 30,
    ("answered", None): 42,
    ("answered", -1): 4,
    ("not_found", None): 14,
    ("clarify", None): 4,
    ("out_of_scope", None): 5,
    ("error", None): 1,
}


def _article(title):
    name = title.lower().replace(" ", "-")
    return shapes.Article("help", f"{name}.md", title, f"https://help.example.com/{name}")


def _gap(askers, article, *wordings):
    links = (THREAD,) * min(askers, 5)
    return shapes.Gap(article, wordings[0], askers, askers, wordings, links, NOW, _article(article))


def _outdated(question, doc_id, old, new):
    return shapes.Outdated(doc_id, question, "help", doc_id, THREAD, old, new, NOW)


def _days(total):
    rng = random.Random(3)
    for back in reversed(range(30)):
        date, tally = (NOW - timedelta(days=back)).date(), shapes.Tally()
        count = rng.randint(18, 30) if date.weekday() > 4 else rng.randint(55, 75) - back // 2
        for outcome in rng.choices(list(MIX), list(MIX.values()), k=count):
            tally.add(*outcome)
            total.add(*outcome)
        times = rng.randint(1500, 1900), rng.randint(3200, 4600)
        yield shapes.Day(date, tally, shapes.Usage(*times, count * 2, count * 2400))


def sample_report():
    total = shapes.Tally()
    days = tuple(_days(total))
    return shapes.Report(
        NOW,
        total,
        shapes.Usage(1720, 3900, total.questions * 2, total.questions * 2400),
        days,
        gaps=(
            _gap(
                31, "Payment methods", "Can I pay in instalments?", "Is there a pay-later option?"
            ),
            _gap(
                18,
                "Shipping",
                "Do you deliver to parcel lockers?",
                "무인 택배함으로 받을 수 있나요?",
            ),
            _gap(11, "Gift cards", "Can you gift-wrap an order?"),
        ),
        closed_gaps=(_gap(14, "Repairs", "Do you repair broken zips?"),),
        outdated=(
            _outdated(
                "How long do I have to return a tent?",
                "returns.md",
                "You can return unused items within 30 days of delivery.",
                "You can return unused items within 14 days of delivery.",
            ),
            _outdated(
                "Is express shipping available on Saturdays?",
                "shipping.md",
                "Express orders are delivered on Saturdays.",
                "Express orders are not delivered on Saturdays.",
            ),
        ),
        downvoted=(
            shapes.Downvoted(_article("Warranty"), 17, 9),
            shapes.Downvoted(_article("Size guide"), 9, 31),
        ),
        handoffs=(shapes.Handoff("My parcel says delivered, but it isn't here", THREAD, NOW),),
        syncs=(
            shapes.Sync(NOW - timedelta(hours=5), "ok", 1, 2, 0),
            shapes.Sync(NOW - timedelta(hours=29), "held", 0, 0, 9, "9 of 21 documents would go."),
        ),
    )


def report_saying(text):
    """The sample with this text in every field that users or documents fill."""
    article = shapes.Article(text, text, text, text)
    gap = shapes.Gap("g", text, 1, 1, (text, f"{text}?"), (text,), NOW, article)
    return replace(
        sample_report(),
        gaps=(gap,) * 6,
        closed_gaps=(gap,),
        outdated=(shapes.Outdated("e", text, text, text, text, text, f"{text} new", NOW),),
        downvoted=(shapes.Downvoted(article, 1, 0),),
        handoffs=(shapes.Handoff(text, text, NOW),),
        syncs=(shapes.Sync(NOW, "held", 0, 0, 0, text),),
    )


if __name__ == "__main__":
    from tests.bots.insights.browser import open_browser, show

    with tempfile.TemporaryDirectory() as folder, open_browser(Path(folder)) as browser:
        show(browser, Path(folder), render_html(sample_report()), width=1100, height=780)
        browser.save_screenshot(sys.argv[1])
