"""Whose words the bot reads, where they may go, and when several messages are one question."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import Attachment, DeliveryError
from bots.ledger import erasure, tables
from rag.exchange import Turn
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, MemoryPlatform, until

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


async def test_a_question_beside_withheld_text_opens_with_the_shortcut(office):
    await office.start()
    hidden = office.message("", user="UBOB", mention=False, text_withheld=True)
    office.platform.history = [hidden]
    assert office.texts(await office.say(thread=hidden)) == [ANSWER.text]
    office.answerer.reply = NOT_FOUND
    for where in ({"thread": hidden}, {"pointed_at": hidden}):
        text = office.texts(await office.say("how do we fix that error?", **where))[-1]
        assert text.startswith("Discord does not show me") and '"Answer this"' in text


@pytest.mark.parametrize("text", ["that didn't work", "that solved it", "I want a human"])
async def test_whoever_was_read_for_an_answer_is_heard_under_it(office, text):
    await office.start()
    office.answerer.reply = replace(ANSWER, memory={"case": {"tries": 1}, "order": "Bob's"})
    opener = office.message("our sync shows E4012", mention=False)
    office.platform.history = [opener]
    await office.say("how do we fix that error?", thread=opener, user="UBOB")
    await office.say(text, thread=opener, mention=False, user="UCARL")
    await office.say("It began on Monday", thread=opener, mention=False)
    assert len(office.replies(opener)) == 1
    await office.say(text, thread=opener, mention=False)
    assert len(office.rows()) == 2
    if "human" in text:
        assert len(office.staff_posts) == 1
    else:
        assert office.answerer.asked[-1].memory == {"case": {"tries": 1}}


async def test_the_openers_not_helpful_on_a_colleagues_question_brings_another_try(office):
    await office.start()
    opener = office.message("our sync shows E4012", mention=False)
    office.platform.history = [opener]
    await office.say("how do we fix that error?", thread=opener, user="UBOB")
    await office.click(office.replies(opener)[0], "unhelpful")
    await office.settled()
    assert [asked.act for asked in office.answerer.asked] == [None, "pushes_back"]


@pytest.mark.parametrize(
    "brought", [{"files": (Attachment("a.mp4", 1, "video/mp4"),)}, {"attachments": 1}]
)
async def test_a_message_without_words_is_told_in_its_threads_language(office, brought):
    await office.start()
    first = await office.say("환불은 며칠 걸리나요?")
    await office.say("", thread=first, **brought)
    assert [sent.post.language for sent in office.replies(first)[1:]] == ["ko"]
    assert "니다" in office.texts(first)[-1]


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


async def test_a_question_that_is_being_answered_is_not_answered_again_for_a_nudge(office):
    await office.start()
    gate = office.answerer.hold("refund")
    office.platform.history = [first := await office.send("How do refunds work?")]
    nudge = await office.send("", user="UBOB")
    await until(lambda: office.texts(nudge) or len(office.answerer.asked) == 2)
    gate.set()
    await office.settled()
    assert office.texts(first) == [ANSWER.text]
    assert "Ask me a question" in office.texts(nudge)[0]
