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
    "helpful": 30,
    "no_feedback": 42,
    "unhelpful": 4,
    "retracted": 0.3,
    "not_found": 14,
    "clarify": 4,
    "out_of_scope": 5,
    "error": 1,
}
ENDING_MIX = {"resolved": 41, "unconfirmed": 33, "handed_off": 14, "unresolved": 12}


def _article(title):
    name = title.lower().replace(" ", "-")
    return shapes.Article("help", f"{name}.md", title, f"https://help.example.com/{name}")


def _gap(askers, article, *wordings, **more):
    name, links = f"{askers * 123456791:08x}", (THREAD,) * min(askers, 5)
    article = _article(article)
    return shapes.Gap(name, wordings[0], askers, askers, wordings, links, NOW, article, **more)


def _cases(*endings):
    return shapes.Cases(sum(endings), *endings)


def _topic(title, *endings):
    return shapes.Topic(title, _article(title).url, False, _cases(*endings))


def _channel(total, platform, name, share, minutes):
    cases = _cases(*(round(count * share) for count in total.endings().values()))
    wait = shapes.Wait(cases.handed_off, minutes * 60, minutes * 600)
    return shapes.Channel(platform, name, cases, wait)


def _conversation(verdict, *said):
    exchanges = map(shapes.Exchange, said[::2], said[1::2])
    return shapes.Conversation(verdict, NOW, THREAD, tuple(exchanges))


def _outdated(question, doc_id, old, new):
    return shapes.Outdated(doc_id, question, "help", doc_id, THREAD, old, new, NOW)


def _days(total):
    rng = random.Random(3)
    for back in reversed(range(30)):
        date, tally = (NOW - timedelta(days=back)).date(), shapes.Tally()
        count = rng.randint(18, 30) if date.weekday() > 4 else rng.randint(55, 75) - back // 2
        for band in rng.choices(list(MIX), list(MIX.values()), k=count):
            tally.add(band)
            total.add(band)
        for ending in rng.choices(list(ENDING_MIX), list(ENDING_MIX.values()), k=count * 3 // 4):
            tally.add_case(ending)
            total.add_case(ending)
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
                31,
                "Payment methods",
                "Can I pay in instalments?",
                "Is there a pay-later option?",
                staff_answers=3,
            ),
            _gap(
                18,
                "Shipping",
                "Do you deliver to parcel lockers?",
                "Can I pick it up from a locker?",
                "Locker delivery?",
                "무인 택배함으로 받을 수 있나요?",
            ),
            _gap(11, "Gift cards", "Can you gift-wrap an order?"),
            _gap(9, "Returns", "Can I send back boots that I wore once?", missed="picked"),
            _gap(6, "Size guide", "Do your jackets run small?", missed="close"),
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
        time_to_person=shapes.Wait(total.handed_off - 1, 14 * 60, 3 * 3600),
        channels=(
            _channel(total, "slack", "C07SUPPORT", 0.55, 11),
            _channel(total, "discord", "1204938271650091", 0.3, 26),
            _channel(total, "slack", "", 0.15, 9),
        ),
        topics=(
            _topic("Returns", 118, 71, 22, 11),
            _topic("Shipping", 84, 66, 31, 9),
            _topic("Warranty", 21, 30, 26, 17),
            _topic("Size guide", 39, 27, 4, 6),
            shapes.Topic("Can I pay in instalments?", "", True, _cases(0, 0, 12, 19)),
        ),
        conversations=(
            _conversation("retracted", "Is a torn tent floor under warranty?", ""),
            _conversation(
                "unhelpful",
                "Can I change the address after ordering?",
                "You can change your saved addresses under Account, then Addresses.",
            ),
            _conversation(
                "handed_off",
                "My parcel says delivered, but it isn't here",
                "Couriers sometimes leave a parcel with a neighbour. Look for a card first.",
                "There is no card. Can I talk to someone?",
                "I've called the team.",
            ),
            _conversation("resolved", "What does express shipping cost?", "It costs $12."),
        ),
    )


def report_saying(text):
    """The sample with this text in every field that users or documents fill."""
    article = shapes.Article(text, text, text, text)
    gap = shapes.Gap("g", text, 1, 1, (text, f"{text}?"), (text,), NOW, article)
    return replace(
        sample_report(),
        gaps=(*[gap] * 6, replace(gap, missed="close")),
        channels=(shapes.Channel("slack", text, _cases(1, 0, 0, 0), shapes.Wait()),),
        topics=(shapes.Topic(text, text, False, _cases(1, 0, 0, 0)),),
        conversations=(shapes.Conversation("error", NOW, text, (shapes.Exchange(text, text),)),),
        closed_gaps=(gap,),
        outdated=(shapes.Outdated("e", text, text, text, text, text, f"{text} new", NOW),),
        downvoted=(shapes.Downvoted(article, 1, 0),),
        handoffs=(shapes.Handoff(text, text, NOW),),
        syncs=(shapes.Sync(NOW, "held", 0, 0, 0, text),),
    )


if __name__ == "__main__":
    from tests.bots.insights.browser import open_browser, show

    with tempfile.TemporaryDirectory() as folder, open_browser(Path(folder)) as browser:
        show(browser, Path(folder), render_html(sample_report()), width=1100, height=1000)
        browser.save_screenshot(sys.argv[1])
