import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import Person
from rag.errors import UsageError
from rag.exchange import Reply, Turn
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, MemoryPlatform, until

DM = {"channel_id": "D1", "thread_id": "", "direct": True}


async def test_chatter_bots_and_switched_off_places_leave_no_trace(office):
    await office.start("channels.COFF.mode = 'off'")
    await office.say(mention=False)
    await office.say(user=Person("UBOT", is_bot=True))
    await office.say(place={"channel_id": "COFF"})
    await office.say(mention=False, place={"thread_id": "unknown"})
    await office.say(mention=False, place={"external": True})
    assert (office.platform.sent, office.rows()) == ([], [])


async def test_follow_ups_need_no_mention_also_after_a_restart(office):
    await office.start()
    first = await office.say()
    await office.restart()
    await office.say("and on Free?", thread=first, mention=False)
    assert office.answerer.asked[1].history == (
        Turn("user", QUESTION),
        Turn("assistant", ANSWER.text),
    )
    assert len(office.replies(first)) == 2


async def test_quick_follow_ups_are_answered_in_order(office):
    await office.start()
    gate = office.answerer.hold("refunds")
    office.answerer.reply = lambda question: replace(ANSWER, text=question.text, sure=False)
    first = await office.send()
    texts = ["and on Free", "it still doesn't work", "그럼 해외 배송은요"]
    for text in texts:
        await office.send(text, thread=first, mention=False)
    gate.set()
    await office.settled()
    assert office.texts(first) == [QUESTION, *texts]
    assert [len(question.history) for question in office.answerer.asked] == [0, 2, 4, 6]


async def test_it_stays_out_of_talk_between_people(office):
    await office.start()
    first = await office.say()
    office.answerer.reply = NOT_FOUND
    await office.say("@dana can you look?", thread=first, mention=False, mentions_others=True)
    await office.say("Which plan are you on?", thread=first, mention=False, user="UDANA")
    await office.say("the big one", thread=first, mention=False)
    assert len(office.rows()) == 1
    await office.say("Did you get my email?", thread=first, mention=False)
    assert len(office.replies(first)) == 1


@pytest.mark.parametrize("stage", ["answering", "posting"])
async def test_it_goes_quiet_when_staff_reply_until_it_is_mentioned(office, stage):
    await office.start()
    if stage == "answering":
        gate = office.answerer.hold()
    else:
        gate = office.platform.blocked["CHELP"] = asyncio.Event()
    first = await office.send()
    await until(lambda: office.answerer.asked if stage == "answering" else office.platform.tries)
    staff = await office.say("I'll take this.", thread=first, mention=False, user="USTAFF")
    gate.set()
    ignored = await office.say("and on Free?", thread=first, mention=False)
    assert office.replies(first) == []
    await office.say("and on Pro?", thread=first)
    for replayed in (staff, ignored):
        await office.desk.receive(replayed)
    await office.say("and abroad?", thread=first, mention=False)
    assert [row.state for row in office.rows()] == ["cancelled", "posted", "posted"]


async def test_staff_who_began_a_thread_are_askers_but_not_in_anothers_thread(office):
    await office.start()
    own = await office.say(user="USTAFF")
    await office.say("and on Free?", thread=own, mention=False, user="USTAFF")
    joined = await office.say(user="USTAFF", place={"thread_id": "a-customers"})
    await office.say("Does that help you?", thread=joined, mention=False, user="USTAFF")
    assert (len(office.replies(own)), len(office.replies(joined))) == (2, 1)


async def test_auto_answers_real_questions_and_only_when_sure(office):
    await office.start("[channels.CHELP]\nmode = 'auto'\noutside = ['web']")
    sure = await office.say("how do i get a refund", mention=False)
    await office.say("v2 is out, great work everyone", mention=False)
    office.answerer.reply = replace(ANSWER, sure=False)
    unsure = await office.say(mention=False)
    await office.say("and on Free?", thread=unsure, mention=False)
    office.answerer.reply = NOT_FOUND
    direct = await office.say()
    assert [len(office.replies(message)) for message in (sure, unsure, direct)] == [1, 0, 1]
    assert [question.outside for question in office.answerer.asked] == [set(), set(), {"web"}]
    assert office.platform.steps == ["Searching"]


async def test_shadow_drafts_go_to_the_staff_channel_only(office):
    await office.start("channels.CHELP.mode = 'shadow'")
    await office.say("How do *refunds* work?", mention=False)
    await office.say()
    assert "passed your question" in (await office.command(f"ask {QUESTION}"))[0].text
    await office.settled()
    assert office.platform.sent == office.staff_posts
    assert len(office.staff_posts) == 3
    draft = office.staff_posts[0]
    assert "> How do \\*refunds\\* work?" in draft.post.text
    assert "https://chat.test/m1" in draft.post.text
    assert "7 days" in (await office.click(draft, "why", user="USTAFF")).text


async def test_direct_messages_are_answered_and_forget_old_subjects(office):
    await office.start()
    await office.say(place=DM, mention=False)
    await office.say("and on Free?", place=DM, mention=False)
    office.skew = timedelta(hours=13)
    await office.say(place=DM, mention=False)
    assert [len(question.history) for question in office.answerer.asked] == [0, 2, 0]


async def test_an_unlisted_shared_channel_gets_one_notice_and_no_search(office):
    await office.start()
    for _ in range(2):
        await office.say(place={"external": True})
    assert [sent.post.text for sent in office.platform.sent] == ["I'm not switched on here."]
    assert office.answerer.asked == []


async def test_only_listed_discord_servers_are_served(office):
    office.platform = MemoryPlatform("discord")
    await office.start(settings={"discord_servers": ("1",), "staff_channel": (), "handoff": ()})
    ours = await office.say(place={"platform": "discord", "server_id": "1"})
    await office.say(place={"platform": "discord", "server_id": "2"})
    assert [sent.place for sent in office.platform.sent] == [ours.place]
    (refusal,) = await office.command("status", platform="discord", server_id="2")
    assert "not switched on" in refusal.text


@pytest.mark.parametrize(
    ("text", "attachments", "said", "searched"),
    [
        ("", 0, "Ask me a question", []),
        ("", 1, "did not read the attachment", []),
        (QUESTION, 1, "did not read the attachment", [QUESTION]),
        ("x" * 50_000, 0, "first 4,000 characters", ["x" * 4000]),
        ("Is 4111 1111 1111 1111 ok?", 0, "card number", ["Is [masked] ok?"]),
    ],
    ids=["bare", "file only", "file", "huge", "card"],
)
async def test_it_says_what_it_did_not_read(office, text, attachments, said, searched):
    await office.start()
    (reply,) = office.texts(await office.say(text, attachments=attachments))
    assert said in reply
    assert [question.text for question in office.answerer.asked] == searched
    assert "4111 1111" not in str(office.rows())


async def test_memory_belongs_to_one_person_in_one_thread(office):
    await office.start()
    memory = {"awaiting": True, "round": 1}
    office.answerer.reply = Reply("quiz", "answered", "What would you do?", memory=memory)
    await office.command("quiz refunds", user="USTAFF")
    await office.settled()
    quiz = office.message(place={"thread_id": office.platform.sent[-1].place.thread_id})
    await office.restart()
    await office.say(thread=quiz, user="UBOB")
    await office.say("escalate to a human", thread=quiz, user="USTAFF", mention=False)
    await office.say(user="USTAFF")
    assert [(question.text, question.memory) for question in office.answerer.asked] == [
        ("quiz me on refunds", {}),
        (QUESTION, {}),
        ("escalate to a human", memory),
        (QUESTION, {}),
    ]


async def test_channels_inherit_the_default_tools_and_name_the_asker(office):
    await office.start("channels.default.tools = ['order']\nchannels.CB = {outside = ['web']}")
    await office.say(place={"channel_id": "CB"})
    (question,) = office.answerer.asked
    assert (question.tools, question.outside) == ({"order"}, {"web"})
    assert (question.asker.user_id, question.asker.channel_id) == ("UANN", "CB")


@pytest.mark.parametrize(
    ("toml", "error"),
    [
        ("channels.C1.mode = 'loud'", "channels.C1.mode"),
        ("channels.C1.internal = ['wiki']", "no such option"),
        ("channels.C1.outside = ['bing']", "channels.C1.outside"),
        ("channels.support.mode = 'auto'", "by its id"),
        ("channels.default.internal_sources = ['wiki']", "single channel"),
        ("channels.dm.internal_sources = ['wiki']", "single channel"),
        ("channels.C1.mode = 'shadow'", "CITEDESK_STAFF_CHANNEL"),
    ],
)
def test_a_mistake_in_the_channel_tables_is_named(tmp_path, toml, error):
    from citedesk.settings import Settings
    from citedesk.wiring.channels import build_policy

    (tmp_path / "citedesk.toml").write_text(toml)
    with pytest.raises(UsageError, match=error):
        build_policy(Settings())
