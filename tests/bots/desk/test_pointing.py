"""Whose words the bot reads, where they may go, and when several messages are one question."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import DeliveryError
from bots.ledger import erasure, tables
from rag.exchange import Turn
from tests.bots.desk.office import ANSWER, QUESTION, MemoryPlatform, until

DM = {"channel_id": "D1", "thread_id": "", "direct": True}
BURSTS = {"pause": 600, "burst": 600}


class ReadablePlatform(MemoryPlatform):
    def __init__(self):
        super().__init__()
        self.history = []

    async def read_thread(self, place, limit, before=""):
        if self.history is None:
            raise DeliveryError("missing_scope", "final")
        return self.history

    read_channel = read_thread


@pytest.fixture
async def office(office):
    office.platform = ReadablePlatform()
    office.answerer.reply = lambda question: replace(
        ANSWER, tried_queries=tuple(turn.text for turn in question.history)
    )
    return office


async def erase(office, how, message):
    if how == "delete":
        await office.desk.deleted(message.place, message.id)
    else:
        erasure.forget_person(office.ledger, message.author.id)


@pytest.mark.parametrize("how", ["delete", "forget"])
@pytest.mark.parametrize("forwarded", [False, True])
async def test_words_pointed_at_are_masked_and_stay_their_authors(office, how, forwarded):
    await office.start("channels.CHELP.outside = ['web']")
    said = office.message("Is 4111 1111 1111 1111 ok?", mention=False, forwarded=forwarded)
    await office.say("", user="UBOB", pointed_at=said)
    (question,) = office.answerer.asked
    assert (question.text, question.tools, question.outside) == ("Is [masked] ok?", set(), set())
    assert "4111 1111" not in str(office.rows())
    await erase(office, how, said)
    assert office.rows() == []


async def test_pointing_at_ones_own_message_asks_it(office):
    await office.start("channels.CHELP.outside = ['web']")
    office.platform.history = [said := office.message(mention=False)]
    await office.say("^", thread=said)
    assert [(one.text, one.outside) for one in office.answerer.asked] == [(QUESTION, {"web"})]


@pytest.mark.parametrize("how", ["delete", "forget"])
async def test_a_thread_is_context_whose_echoes_go_with_its_messages(office, how):
    await office.start()
    said = office.message("my zebra came broken", user="UBOB", mention=False)
    staff = office.message("sorry to hear it", user="USTAFF", mention=False, thread=said)
    office.platform.history = [said, staff]
    await office.say(thread=said)
    assert office.answerer.asked[0].history == (
        Turn("user", said.text, False, "customer"),
        Turn("user", staff.text, False, "staff"),
    )
    assert "zebra" in str(office.rows())
    await erase(office, how, said)
    assert [(row.text, "zebra" in str(row)) for row in office.rows()] == [(QUESTION, False)]


async def test_what_cannot_be_read_names_the_shortcut(office):
    await office.start()
    hidden = office.message("", user="UBOB", mention=False, text_withheld=True)
    replying = await office.say("can you answer this?", pointed_at=hidden)
    office.platform.history = [hidden]
    in_thread = await office.say("^", thread=hidden)
    office.platform.history = None
    refused = await office.say("^")
    for message in (replying, in_thread, refused):
        (text,) = office.texts(message)
        assert '"Answer this"' in text
    assert office.answerer.asked == []


@pytest.mark.parametrize("place", [DM, None], ids=["direct", "channel"])
async def test_quick_messages_are_one_question_across_replays_and_a_restart(office, place):
    await office.start(timings=BURSTS)
    parts = [await office.send("hi", place=place)]
    parts.append(await office.send("I'm on the Free plan", place=place, mention=False))
    await office.restart(timings=BURSTS)
    parts.append(await office.say(place=place, mention=False))
    for part in parts:
        await office.desk.receive(part)
    await office.settled()
    assert [one.text for one in office.answerer.asked] == ["\n".join(p.text for p in parts)]
    assert len(office.platform.sent) == 1


async def test_a_whole_request_does_not_wait_and_late_detail_restarts_it(office):
    await office.start(timings=BURSTS)
    gate = office.answerer.hold()
    first = await office.send("how do i get a refund")
    await until(lambda: office.answerer.asked)
    await office.send("for a gift card", thread=first, mention=False)
    gate.set()
    await office.settled()
    assert office.answerer.asked[-1].text == "how do i get a refund\nfor a gift card"
    assert len(office.platform.sent) == 1


async def test_two_whole_questions_and_two_people_stay_apart(office):
    await office.start(timings=BURSTS)
    gate = office.answerer.hold()
    await office.send()
    await office.send("Do you ship to Japan?")
    await office.send("for a gift card", user="UBOB", mention=False)
    gate.set()
    await office.settled()
    assert [row.text for row in office.rows()] == [QUESTION, "Do you ship to Japan?"]
    assert len(office.platform.sent) == 2


async def test_auto_leaves_an_exchange_alone_until_it_is_over(office):
    await office.start("channels.CHELP.mode = 'auto'")
    for user in ("UBOB", "UANN", "UANN", "USTAFF"):
        await office.say(mention=False, user=user)
    assert len(office.platform.sent) == 3
    await office.say("@dana nice zebra print", mention=False, user="UCAT")
    await office.say(mention=False)
    assert len(office.platform.sent) == 3
    assert "zebra" not in str(office.rows() + office.rows(tables.marks))
    office.skew = timedelta(hours=1)
    await office.say(mention=False)
    assert len(office.platform.sent) == 4


async def test_a_withheld_draft_names_the_fix(office):
    toml = "channels.CHELP = {mode = 'shadow', internal_sources = ['wiki']}"
    await office.start(toml + "\nsources.wiki = {location = 'wiki', internal = true}")
    await office.say()
    (line,) = office.staff_posts
    assert "internal_sources" in line.post.text
    assert QUESTION not in line.post.text
