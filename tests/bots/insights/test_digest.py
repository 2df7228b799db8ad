from datetime import timedelta

from citedesk.settings.insights import InsightSettings
from tests.bots.insights.shop import REFUND, SHIPPING, SHORTER_REFUNDS


def move_to(office, weekday, hour):
    """The next such day after today, in UTC."""
    now = office.now()
    day = now + timedelta(days=(weekday - now.weekday() - 1) % 7 + 1)
    office.skew += day.replace(hour=hour, minute=30) - now


async def test_gaps_brings_the_report_to_the_staff_channel_for_staff_only(shop):
    office = shop.office
    await shop.start()
    await shop.vote(await shop.ask(REFUND, "answered"), "helpful")
    disliked = await shop.ask(SHIPPING, "answered")
    await shop.vote(disliked, "unhelpful")
    await shop.vote(disliked, "human")
    await shop.sync(SHORTER_REFUNDS)
    before = len(office.staff_posts)

    assert "staff" in (await office.command("gaps", user="UANN"))[0].text
    [private] = await office.command("gaps", user="USTAFF")
    await office.settled()

    [sent] = office.staff_posts[before:]
    assert sent.post.text == private.text
    totals, topics, gaps, outdated, downvoted, waiting = private.text.split("\n\n")
    assert "2 cases: 1 resolved, 0 no feedback, 1 handed off" in totals and "Refunds" in topics
    assert "1 confirmed helpful, 1 unhelpful, 0 without feedback" in totals and "2 ok" in totals
    assert SHIPPING in gaps and disliked.link in gaps
    assert REFUND in outdated and "Shipping" in downvoted and SHIPPING in waiting


async def test_the_digest_comes_once_a_week_whatever_the_number_of_replicas(shop):
    office = shop.office
    move_to(office, weekday=0, hour=8)
    for _ in range(2):
        await shop.start(digest_day="mon")
    sent = []
    for hours in (0, 1, 1, 24, 8 * 24):  # The last is two days late.
        office.skew += timedelta(hours=hours)
        await shop.work()
        sent.append(shop.told_staff.count("Weekly digest"))
    assert sent == [0, 1, 1, 1, 2]


async def test_there_is_no_digest_unless_it_is_set(shop):
    move_to(shop.office, weekday=0, hour=9)
    await shop.start()
    await shop.work()
    assert shop.told_staff == ""


def test_the_day_may_be_spelled_out():
    assert InsightSettings(digest_day="Friday").digest_day == "fri"


async def test_digests_go_on_after_a_start_a_month_ahead(shop):
    office = shop.office
    move_to(office, weekday=0, hour=10)
    await shop.start(digest_day="mon")
    for weeks in (5, -5):
        office.skew += timedelta(weeks=weeks)
        await shop.work()
    assert shop.told_staff.count("Weekly digest") == 2
