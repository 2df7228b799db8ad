"""Waits that must stay bounded."""

from bots.chat.backoff import LONGEST_WAIT, Backoff
from bots.slack.api import Pacer


def test_reconnecting_slows_down_until_a_connection_lasts():
    now = 0.0
    backoff = Backoff(lambda: now)
    waits = []
    for _ in range(12):
        waits.append(backoff.wait())
        now += waits[-1] + 1

    assert waits[:4] == [0, 0.5, 1, 2]
    assert waits[-1] == LONGEST_WAIT
    now += 3600
    assert backoff.wait() == 0


def test_posts_are_paced_for_each_channel_after_a_burst():
    pacer = Pacer(1.0, lambda: 100.0)

    assert [pacer.book("a") for _ in range(6)] == [0, 0, 0, 1, 2, 3]
    assert pacer.book("b") == 0


def test_a_rate_limit_holds_back_the_whole_channel():
    pacer = Pacer(1.0, lambda: 100.0)

    pacer.hold("a", 30)

    assert [pacer.book("a"), pacer.book("a"), pacer.book("b")] == [30, 31, 0]
