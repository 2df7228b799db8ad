import asyncio
import base64
import json
import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from bots.contract import REPLY_ACTION, Click, DeliveryError, Person
from bots.desk import handoff
from bots.ledger import cases, queue, tables, transfer
from bots.ledger.backups import open_backup, write_backup
from bots.ledger.erasure import erase_before, forget_person
from citedesk.settings import Settings, load_settings
from citedesk.wiring.channels import build_policy
from rag.errors import UsageError
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, MemoryPlatform, until
from tests.standins.http import DROP, Response, StandIn, redirect

HUMAN = "I want to talk to a human"
ASKED = "I've asked the team"
YOURS = "It's yours."
DM = {"channel_id": "DANN", "thread_id": "", "direct": True}
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
INTERNAL = "channels.CHELP.internal_sources = ['wiki']\n"
NO_CHAT = {"staff_channel": (), "handoff": ()}


class TicketSystem(StandIn):
    def answer(self, request):
        return Response(202)

    @property
    def settings(self):
        return {"handoff_webhook_url": f"{self.url}/in/t0ken", "handoff_webhook_secret": SECRET}

    @property
    def events(self):
        """As the specification's own library accepts them."""
        return [Webhook(SECRET).verify(one.body, dict(one.headers)) for one in self.requests]


@pytest.fixture
def tickets():
    with TicketSystem() as system:
        yield system


def refuse(office, *channels, kind="final"):
    def shown(place, post):
        if place.channel_id in channels:
            raise DeliveryError("not_in_channel", kind)

    office.platform.on_shown = shown


def pings(office):
    return [sent.place.channel_id for sent in office.platform.sent if sent.post.ping]


def state(office, message):
    with office.ledger.read() as db:
        return cases.get(db, message.place).state


async def after(office, **time):
    """Runs the periodic job, without waiting for its turn."""
    office.skew += timedelta(**time)
    await office.ledger.change(handoff.follow_up, office.desk.context)
    office.desk.context.signals.posts.set()


async def press(desk, card, action, user="USTAFF", text=""):
    said = []

    async def respond(post):
        said.append(post.text)

    value = card.post.buttons[0].value
    await desk.click(Click(card.place, Person(user), action, value, respond, text=text))
    return said[0]


async def test_the_asker_is_told_only_once_the_card_has_arrived(office):
    await office.start()
    office.answerer.reply = NOT_FOUND
    question = await office.say()
    gate = office.platform.blocked["CSTAFF"] = asyncio.Event()
    (notice,) = office.replies(question)
    said = await asyncio.gather(*(office.click(notice, "human") for _ in range(3)))
    assert "asked" not in repr([said, office.texts(question)])
    gate.set()
    await office.settled()
    assert ASKED in office.texts(question)[-1]
    await office.say(HUMAN, thread=question)
    assert "already been asked" in office.texts(question)[-1]
    assert pings(office) == ["CSTAFF"]
    for part in (QUESTION, question.link, "found nothing"):
        assert part in office.staff_posts[0].post.text
    await office.say("It is order 5, can you check?", thread=question, mention=False)
    assert len(office.answerer.asked) == 1


async def test_the_card_starts_with_the_opening_question_and_shows_no_markup(office):
    await office.start()
    office.answerer.reply = replace(
        ANSWER, text="> **Seven** days, see [this](https://h.test). [1]"
    )
    question = await office.say("Where is my *parcel*?")
    for number in range(4):
        await office.say(f"How do I return item {number}?", thread=question)
    await office.say(HUMAN, thread=question)
    card = office.staff_posts[0].post
    assert card.text.split("\n\n")[1:4] == [
        "> Where is my \\*parcel\\*?",
        "The bot said: Seven days, see this.",
        "> How do I return item 3?",
    ]
    assert (card.names_user, card.names_channel) == ("UANN", "CHELP")


async def test_without_a_staff_channel_the_thread_has_the_ping_and_the_buttons(office):
    await office.start(settings={"staff_channel": ()})
    question = await office.say("상담원 연결해 주세요")
    ping, confirmation = office.replies(question)
    assert (ping.post.ping, confirmation.post.ping) == ("SGROUP", "")
    assert "담당자에게 전달했습니다" in confirmation.post.text
    assert await press(office.desk, ping, "resolve") == "해결됨"


@pytest.mark.parametrize(("settings", "place"), [(NO_CHAT, {}), ({"handoff": ()}, {}), ({}, DM)])
async def test_nobody_is_promised_who_was_not_reached(office, settings, place):
    await office.start(settings=settings)
    refuse(office, "CSTAFF")
    question = await office.say(HUMAN, place=place)
    await office.say(HUMAN, thread=question)
    assert ["can't call one" in text for text in office.texts(question)] == [True, True]
    assert "1 hand-off not resolved" in (await office.command("waiting"))[0].text


async def test_a_slow_staff_channel_is_not_waited_for(office):
    await office.start(timings={"longest_retry": 1})
    refuse(office, "CSTAFF", kind="retry")
    thread, direct = await office.send(HUMAN), await office.send(HUMAN, place=DM, user="UBOB")
    await until(lambda: len(office.rows(tables.handoffs)) == 2)
    await after(office, seconds=61)
    await until(lambda: len(office.texts(thread)) == 2 and office.texts(direct))
    assert ASKED in office.texts(thread)[1] and "still trying" in office.texts(direct)[0]
    refuse(office)
    await office.settled()
    assert ASKED in office.texts(direct)[1]
    assert (pings(office), len(office.staff_posts)) == (["CHELP", "CSTAFF"], 2)


async def test_a_card_on_another_platform_names_people_in_words(office):
    discord = MemoryPlatform("discord")
    await office.start(settings={"staff_channel": ("77",)}, platforms=[office.platform, discord])
    await until(lambda: len(office.desk.context.usable) == 2)
    question = await office.say(HUMAN, user=Person("UANN", name="Ann *E*"))
    (card,) = discord.sent
    assert "Ann \\*E\\* · Slack" in card.post.text and not card.post.names_user
    assert pings(office) == ["CHELP"]
    assert sum(ASKED in text for text in office.texts(question)) == 1


async def test_of_two_replicas_one_claim_wins(office):
    staff = [f"U{number}" for number in range(6)]
    desks = [await office.start(settings={"staff": staff}) for _ in range(2)]
    question = await office.say(HUMAN)
    (card,) = office.staff_posts
    said = await asyncio.gather(*map(press, desks * 3, [card] * 6, ["claim"] * 6, staff))
    await office.settled()
    winner = f"Claimed by {staff[said.index(YOURS)]}"
    assert said.count(winner) == 5
    assert winner in office.platform.edits[-1].text
    assert state(office, question) == "claimed"


async def test_a_reply_in_the_thread_claims_even_before_the_card_is_up(office):
    await office.start()
    gate = office.platform.blocked["CSTAFF"] = asyncio.Event()
    question = await office.send(HUMAN)
    await until(lambda: office.platform.tries)
    await office.send("On it.", thread=question, mention=False, user="USTAFF")
    gate.set()
    await office.settled()
    assert "Claimed by USTAFF" in office.platform.edits[-1].text
    await office.say(HUMAN, thread=question)
    assert len(office.staff_posts) == 2
    assert "newer request" in office.platform.edits[-1].text


async def test_only_its_own_asker_ends_a_hand_off(office):
    await office.start()
    question = await office.say(HUMAN)
    for user, expected in (("UBOB", "waiting"), ("UANN", "resolved")):
        await office.ledger.change(cases.resolve, question.place, user, office.now())
        assert state(office, question) == expected
    await office.settled()
    assert "solved" in office.platform.edits[0].text and not office.platform.edits[0].buttons


async def test_a_helpful_vote_resolves_and_a_new_question_reopens(office):
    await office.start()
    question = await office.say()
    for user, expected in (("UBOB", "open"), ("UANN", "resolved")):
        await office.click(office.replies(question)[0], "helpful", user=user)
        assert state(office, question) == expected
    await office.say("How do I reset my password?", thread=question)
    assert state(office, question) == "open"


async def test_an_unclaimed_one_pings_again_once(office):
    await office.start(settings={"handoff_remind_minutes": 10})
    waiting, _ = await office.say(HUMAN), await office.say(HUMAN, user="UBOB")
    await press(office.desk, office.staff_posts[1], "claim")
    for minutes, expected in ((9, 2), (2, 3), (60, 3)):
        await after(office, minutes=minutes)
        await office.settled()
        assert len(pings(office)) == expected
    assert waiting.link in office.staff_posts[-1].post.text


async def test_the_job_reminds_after_a_restart(office):
    await office.start()
    await office.say(HUMAN)
    await office.stop()
    office.skew = timedelta(hours=1)
    await office.start()

    def is_reminded():
        office.skew += timedelta(seconds=1)  # Brings the job's next round forward.
        return len(pings(office)) == 2

    await until(is_reminded)


@pytest.mark.parametrize(
    ("text", "back"),
    [(HUMAN, "Monday, 05 January, at 09:00"), ("상담원 연결해 주세요", "01월 05일 09:00")],
)
async def test_out_of_hours_the_asker_hears_when_and_the_reminder_waits(office, text, back):
    office.skew = datetime(2026, 1, 3, tzinfo=UTC) - datetime.now(UTC)  # Saturday, 09:00 in Seoul.
    await office.start("bot.hours = 'Mon-Fri 09:00-18:00'", settings={"timezone": "Asia/Seoul"})
    assert back in office.texts(await office.say(text))[0]
    for minutes, expected in ((48 * 60 + 29, 1), (2, 2)):
        await after(office, minutes=minutes)
        await office.settled()
        assert len(pings(office)) == expected
    assert "09:00" not in office.texts(await office.say(text))[0]


async def test_anyone_there_gets_the_state(office):
    await office.start()
    question = await office.say(HUMAN)
    await office.say("anyone there?", thread=question, mention=False)
    assert "nobody has picked this up" in office.texts(question)[-1]
    await press(office.desk, office.staff_posts[0], "claim")
    await office.say("anyone there?", thread=question, mention=False)
    assert "Someone from the team has picked" in office.texts(question)[-1]
    assert pings(office) == ["CSTAFF"]


async def test_whoever_claims_out_of_hours_is_not_said_to_be_away(office):
    office.skew = datetime(2026, 1, 3, tzinfo=UTC) - datetime.now(UTC)  # A Saturday.
    await office.start("bot.hours = 'Mon-Fri 09:00-18:00'")
    question = await office.say(HUMAN)
    await press(office.desk, office.staff_posts[0], "claim")
    await office.say("anyone there?", thread=question, mention=False)
    assert office.texts(question)[-1] == "Someone from the team has picked this up."
    office.skew += timedelta(days=2, hours=20)
    await office.say("anyone there?", thread=question, mention=False)
    assert "Tuesday" in office.texts(question)[-1]


async def test_what_is_added_while_waiting_is_acknowledged_once(office):
    await office.start()
    question = await office.say(HUMAN)
    for text, replies in (("thanks", 1), ("My order number is 1234", 2), ("It was a gift", 2)):
        await office.say(text, thread=question, mention=False)
        assert len(office.texts(question)) == replies
    assert "The team will see this" in office.texts(question)[-1]
    assert (office.answerer.asked, state(office, question)) == ([], "waiting")


@pytest.mark.parametrize("place", [None, DM], ids=["thread", "direct"])
@pytest.mark.parametrize("text", ["anyone there?", "that didn't work", HUMAN])
async def test_after_resolve_the_asker_can_call_again(office, text, place):
    await office.start()
    question = await office.say(HUMAN, place=place)
    await press(office.desk, office.staff_posts[0], "resolve")
    await office.say(text, thread=question, mention=False)
    assert (len(pings(office)), state(office, question)) == (2, "waiting")
    assert ASKED in office.texts(question)[-1]


async def test_after_resolve_questions_are_answered_unless_staff_talk_on(office):
    await office.start()
    question = await office.say(HUMAN)
    await office.say("Fixed it for you.", thread=question, mention=False, user="USTAFF")
    await press(office.desk, office.staff_posts[0], "resolve")
    for text in ("thanks", QUESTION, "that didn't work"):
        await office.say(text, thread=question, mention=False)
    await office.say("Let me look.", thread=question, mention=False, user="USTAFF")
    await office.say("and on Free?", thread=question, mention=False)
    assert [asked.text for asked in office.answerer.asked] == [QUESTION, "that didn't work"]
    assert len(pings(office)) == 1


async def test_an_escalated_subject_is_answered_and_calls_a_person_once(office):
    await office.start()
    office.answerer.reply = replace(ANSWER, escalates=True)
    question = await office.say("I was charged twice")
    await office.say("How do I get the second charge back?", thread=question, mention=False)
    first, told, second = office.texts(question)
    assert first == second == ANSWER.text and ASKED in told
    (card,) = office.staff_posts
    assert "always passed on" in card.post.text and card.post.ping


async def test_staff_hear_of_a_reply_that_was_not_delivered(office):
    await office.start()
    await office.say(HUMAN, place=DM)
    (card,) = office.staff_posts
    assert "nothing was sent" in await press(office.desk, card, REPLY_ACTION, text=" ")
    refuse(office, "DANN")
    await press(office.desk, card, REPLY_ACTION, text="Hello")
    await office.settled()
    assert "could not be delivered" in office.staff_posts[-1].post.text


async def test_waiting_is_for_staff_and_passes_the_door(office):
    await office.start(INTERNAL)
    assert "Nobody is waiting" in (await office.command("waiting", user="USTAFF"))[0].text
    await office.say(HUMAN, thread=await office.say("Is the Acme deal on?"))
    await office.say(HUMAN, thread=await office.say(place={"channel_id": "COPEN"}))
    await press(office.desk, office.staff_posts[0], "claim")
    (refusal,) = await office.command("waiting", user="UANN")
    (inside,) = await office.command("waiting", user="USTAFF")
    (outside,) = await office.command("waiting", user="USTAFF", channel_id="COPEN")
    assert "staff" in refusal.text and QUESTION not in refusal.text
    assert inside.text.index(QUESTION) < inside.text.index("Acme")
    assert QUESTION in outside.text and "Acme" not in outside.text and len(outside.buttons) == 2


async def test_the_webhook_is_signed_and_retried_under_one_id(office, tickets, caplog):
    caplog.set_level(logging.DEBUG, "bots")
    for fault in (Response(503), DROP, redirect("/elsewhere", 307)):
        tickets.fail("/in", fault, times=1)
    await office.start(settings=NO_CHAT | tickets.settings, timings={"first_retry": 0.001})
    question = await office.say("환불은 얼마나 걸리나요?")
    await office.say(HUMAN, thread=question)
    assert tickets.paths == ["/in/t0ken"] * 4
    assert len({(one.headers["webhook-id"], one.body) for one in tickets.requests}) == 1
    event = tickets.events[-1]
    assert (event["type"], event["data"]["question"]) == ("handoff.requested", question.text)
    assert event["data"]["messages"][0]["answer"] == ANSWER.text
    assert ASKED in office.texts(question)[-1]
    assert SECRET[6:] not in caplog.text + repr(office.desk.context.policy)
    assert "t0ken" not in caplog.text


async def test_the_webhook_is_a_public_audience(office, tickets):
    await office.start(INTERNAL, settings=tickets.settings)
    await office.say(HUMAN, thread=await office.say("Is the Acme deal on?"))
    (event,) = tickets.events
    assert event["data"]["link"] and "Acme" not in json.dumps(event)


async def test_a_long_retry_after_is_kept_and_gone_is_reported(office, tickets):
    tickets.fail("/in", Response(429, headers={"Retry-After": "3000"}), times=1)
    tickets.fail("/in", Response(410))
    await office.start(settings=tickets.settings)
    await office.send(HUMAN)
    soon = office.now() + timedelta(seconds=2900)
    await until(
        lambda: any(row.free_at and row.free_at > soon for row in office.rows(tables.outbox))
    )
    question = await office.send()
    await until(lambda: office.texts(question))
    assert len(tickets.requests) == 1
    office.skew += timedelta(seconds=3001)
    await office.settled()
    assert "ticket system.** The webhook answered 410" in office.staff_posts[-1].post.text


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("https://tickets.example", "", "needs CITEDESK_HANDOFF_WEBHOOK_SECRET"),
        ("https://tickets.example", "hunter2hunter2", "WEBHOOK_SECRET: write whsec_"),
        ("tickets/hunter2", SECRET, "WEBHOOK_URL: write an address"),
    ],
)
def test_a_wrong_webhook_setting_is_named_but_not_shown(url, secret, cause):
    given = {"CITEDESK_HANDOFF_WEBHOOK_URL": url, "CITEDESK_HANDOFF_WEBHOOK_SECRET": secret}
    with pytest.raises(UsageError, match=cause) as error:
        load_settings(given, None)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("line", ["hours = 'Mon-Fry 9-5'", "escalate = ['']", "hour = '9-5'"])
def test_a_wrong_bot_table_is_named(tmp_path, line):
    (config := tmp_path / "citedesk.toml").write_text(f"[bot]\n{line}")
    with pytest.raises(UsageError, match=rf"citedesk.toml: bot\.{line.split()[0]}"):
        build_policy(Settings(config=config))


async def test_forget_and_retention_reach_hand_offs(office):
    await office.start()
    await office.say(HUMAN)
    (card,) = office.staff_posts
    await press(office.desk, card, "claim")
    await office.settled()
    await asyncio.to_thread(forget_person, office.ledger, "USTAFF")
    assert "USTAFF" not in repr(office.rows(tables.handoffs))
    assert await press(office.desk, card, "claim", "UADMIN") == "Claimed by a colleague"
    await office.ledger.change(erase_before, office.now())
    assert office.rows(tables.handoffs) == []
    assert "no longer" in await press(office.desk, card, "resolve")


async def test_a_call_that_is_under_way_outlives_a_restore(office, tmp_path):
    await office.start()
    await office.say()
    write_backup(office.ledger, path := tmp_path / "backup.zip", {})
    office.platform.is_down = True
    question = await office.send(HUMAN)
    await until(lambda: office.rows(tables.handoffs))
    with open_backup(path) as backup:
        await office.ledger.change(transfer.restore, backup.rows_of)
    assert await office.ledger.fetch(queue.depth) == (0, 1)
    office.skew += timedelta(minutes=2)  # Past the lease of a try that the restore cut short.
    await office.come_back()
    assert ASKED in office.texts(question)[-1]
