"""What is set from chat: a channel's mode, the incident notice, and sending a draft on."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import Person, Place
from rag.exchange import Citation, Reply
from rag.passage import Passage
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, until

DOWN = "Checkout is down"
SHADOW = "channels.CHELP.mode = 'shadow'"


async def test_a_mode_from_chat_overrides_the_file_until_it_is_given_back(office):
    await office.start("channels.CHELP.mode = 'off'")
    await office.command("mode AUTO")
    await office.restart()
    assert office.texts(await office.say(mention=False)) == [ANSWER.text]
    assert not office.texts(await office.say(mention=False, place={"channel_id": "COTHER"}))
    [status] = await office.command("status")
    assert "Mode here: auto, set from chat; it overrides the file's off" in status.text
    [elsewhere] = await office.command("status", channel_id="COTHER")
    assert "auto in slack:CHELP" in elsewhere.text
    [told] = await office.command("mode default")
    assert told.text == "Mode here: off."
    assert not office.texts(await office.say())


async def test_another_replica_follows_a_mode(office):
    other = await office.start()
    await office.start()
    await office.command("mode off")
    await until(lambda: other.context.policy.channel(Place("slack", "CHELP")).mode == "off")
    await other.receive(office.message())
    assert office.rows() == []


@pytest.mark.parametrize(
    ("line", "options", "cause"),
    [
        ("mode off", {"user": "USTAFF"}, "admins"),
        ("mode loud", {}, "off|mention|auto|shadow|default"),
        ("mode off", {"direct": True}, "channels.dm"),
        ("mode shadow", {}, "CITEDESK_STAFF_CHANNEL"),
        (f"incident {DOWN}", {"user": "UANN"}, "staff"),
        (f"incident {'x' * 1001}", {}, "1,000 characters"),
    ],
    ids=range(6),
)
async def test_a_refusal_names_its_cause_and_changes_nothing(office, line, options, cause):
    await office.start(settings={"staff_channel": ()})
    [refusal] = await office.command(line, **options)
    assert cause.lower() in refusal.text.replace("\\", "").lower()
    assert office.texts(await office.say()) == [ANSWER.text]


async def test_a_mode_opens_a_shared_channel_but_no_internal_source(office):
    await office.start("channels.CTEAM.internal_sources = ['wiki']")
    await office.command("mode mention", external=True)
    assert office.texts(await office.say(place={"external": True})) == [ANSWER.text]
    assert office.answerer.asked[-1].internal_sources == set()


async def test_an_incident_stands_above_every_reply_to_a_question_until_it_ends(office):
    await office.start()
    await office.command(f"incident {DOWN}", user="USTAFF")
    others = Reply("scope", "out_of_scope", "Not my field."), Reply("document", "error", "Oops.")
    for number, reply in enumerate((ANSWER, NOT_FOUND, *others)):
        office.answerer.reply = reply
        [text] = office.texts(await office.say(user=f"U{number}"))
        assert text.endswith(f"> {DOWN}\n\n{reply.text}")
    assert DOWN in office.texts(await office.say("I want to talk to a human"))[0]
    await office.command("pause")
    assert DOWN in office.texts(await office.say(user="UDAN"))[0]
    await office.command("resume")
    assert all(DOWN not in row.answer for row in office.rows())
    assert DOWN in (await office.desk.home(Place("slack", "D1", direct=True), Person("UANN"))).text
    office.answerer.reply = Reply("greeting", "answered", "You're welcome!")
    assert office.texts(await office.say("thanks!", user="UBOB")) == ["You're welcome!"]
    office.answerer.reply = ANSWER
    await office.command("incident off", user="USTAFF")
    assert office.texts(await office.say(user="UCAT")) == [ANSWER.text]


@pytest.mark.parametrize(
    ("words", "hours"), [(DOWN, 12), (f"for 2h: {DOWN}", 2), (f"For 30 minutes {DOWN}", 0.5)]
)
async def test_an_incident_expires(office, words, hours):
    await office.start()
    await office.command(f"incident {words}")
    office.skew = timedelta(hours=hours - 0.1)
    assert f"> {DOWN}\n" in office.texts(await office.say())[0]
    office.skew = timedelta(hours=hours + 0.1)
    assert office.texts(await office.say()) == [ANSWER.text]


async def test_an_incident_silences_unasked_answers_from_the_docs_alone(office):
    await office.start("channels.CHELP.mode = 'auto'")
    await office.command(f"incident {DOWN}")
    assert not office.texts(await office.say(mention=False))
    approved = Passage("approved", "approved/1", "Approved", "We are on it.")
    office.desk.context.door.approved_for = lambda db, audience: {approved.doc_id}
    office.answerer.reply = replace(ANSWER, citations=(Citation(1, approved, approved.text),))
    assert DOWN in office.texts(await office.say(mention=False, user="UBOB"))[0]


async def test_staff_send_a_draft_to_the_customer_once(office):
    await office.start(SHADOW)
    question = await office.say(QUESTION, mention=False)
    [draft] = office.staff_posts
    await office.click(draft, "send_draft", user="UANN")
    await office.settled()
    assert not office.replies(question)
    await office.click(draft, "send_draft", user="USTAFF")
    assert "already" in (await office.click(draft, "send_draft", user="UADMIN")).text
    await office.settled()
    [sent] = office.replies(question)
    assert sent.post.text == ANSWER.text
    assert [source.url for source in sent.post.sources] == ["https://h.test/r"]
    assert "helpful" in [button.action for button in sent.post.buttons]
    assert office.rows()[0].state == "posted"


async def test_a_draft_is_not_sent_where_the_bot_is_off_or_the_question_is_gone(office):
    await office.start(SHADOW)
    question = await office.say(QUESTION)
    [draft] = office.staff_posts
    await office.command("mode off")
    assert "off in that channel" in (await office.click(draft, "send_draft", user="USTAFF")).text
    await office.desk.deleted(question.place, question.id)
    assert "gone" in (await office.click(draft, "send_draft", user="USTAFF")).text
    assert not office.replies(question)


async def test_the_home_page_shows_the_status_to_staff_alone(office):
    await office.start()
    place = Place("slack", "D1", direct=True)
    assert "Model calls today" in (await office.desk.home(place, Person("USTAFF"))).text
    page = await office.desk.home(place, Person("UANN"))
    assert "/citedesk ask" in page.text
    assert "Model calls today" not in page.text
