import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from bots.chat.checks import Advice
from bots.contract import Button, DeliveryError, Post
from bots.slack import groups, indicator
from bots.slack.events import Identity, plain_text
from bots.slack.manifest import create_app_link, manifest
from tests.standins.adapters import adapter_for, adapter_from_settings, listening, place_of
from tests.standins.chat import until


@pytest.fixture
def chat(slack):
    return slack


def test_the_manifest_in_deploy_and_in_the_link_is_the_one_in_code():
    shipped = Path(__file__).parents[3] / "deploy" / "slack-manifest.yaml"
    [linked] = parse_qs(urlsplit(create_app_link(manifest())).query)["manifest_json"]

    assert yaml.safe_load(shipped.read_text()) == json.loads(linked) == manifest()


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("<@UBOT|citedesk>: hi <@UBOT>", "hi"),
        ("is <http://a.example|a.example> up?", "is a.example up?"),
        ("<https://a.example/?b&amp;c|this page>", "this page (https://a.example/?b&c)"),
        ("<mailto:a@b.example|a@b.example>", "a@b.example"),
        ("<#C1|help> <@U2> <!here> <!subteam^S1|@support>", "#help @U2 @here @support"),
        ("&amp;lt; &lt;script&gt;", "&lt; <script>"),
    ],
)
def test_slacks_encoding_is_undone(sent, read):
    assert plain_text(sent, Identity("UBOT", "B", "")) == read


async def test_a_sound_set_up_passes_every_check(chat):
    checks = await adapter_for(chat).check()

    assert checks == dict.fromkeys(["Slack bot token", "Slack scopes", "Slack app token"])


async def test_each_failed_check_names_its_fix(chat):
    chat.scopes.remove("im:history")
    assert "im:history" in (await adapter_for(chat).check())["Slack scopes"]

    swapped = await adapter_for(chat, bot_token=chat.app_token, app_token=chat.bot_token).check()
    assert "SLACK_BOT_TOKEN" in swapped["Slack bot token"]
    assert "SLACK_APP_TOKEN" in swapped["Slack app token"]

    chat.fail("identify", "http", 502)
    assert "network" in (await adapter_for(chat).check())["Slack bot token"]


async def test_the_status_follows_the_steps_and_is_cleared(chat, adapter, monkeypatch):
    monkeypatch.setattr(indicator, "STEP_SECONDS", 0.01)

    async with adapter.working(place_of(chat, await chat.say("question"))) as on_step:
        on_step("Searching the docs")
        await until(lambda: len(chat.indicators) == 2)
    await until(lambda: len(chat.indicators) == 3)

    assert [text for _, text in chat.indicators] == ["is thinking…", "Searching the docs", ""]


async def test_a_reaction_stands_in_for_a_refused_status(chat, adapter, inbox):
    chat.fail("working", "error", "method_deprecated")

    async with adapter.working((await inbox.heard(await chat.say("question"))).place):
        assert await until(lambda: chat.indicators) == [(chat.CHANNEL, "eyes")]


async def test_a_stray_whose_response_was_lost_is_removed_by_its_echo(chat, adapter):
    said = await chat.say("question")
    await chat.delete(said)
    chat.fail("post", "drop")

    with pytest.raises(DeliveryError):
        await adapter.post(place_of(chat, said), Post("answer", "key"))

    await until(lambda: not chat.posts)
    assert chat.calls["post"] == chat.calls["delete"] == 1


async def test_a_plain_text_post_is_found_again(chat, adapter):
    place = place_of(chat, await chat.say("question"))
    chat.fail("post", "error", "invalid_blocks")

    for _ in range(2):
        await adapter.post(place, Post("answer", "key"), resume=True)

    assert ["blocks" in post.raw for post in chat.posts] == [False]


async def test_private_replies_outlast_the_response_address(chat, adapter, inbox):
    typed = await chat.command("")
    [command] = await until(lambda: inbox.commands)

    for number in range(7):
        await command.respond(Post(f"reply {number}"))

    assert (command.name, len(typed.private), chat.posts) == ("help", 7, [])


async def test_a_channel_counts_as_shared_unless_slack_says_it_is_not(chat, adapter, inbox):
    async def is_external(channel):
        inbox.commands.clear()
        await chat.command("ask why?", channel=channel)
        return (await until(lambda: inbox.commands))[0].place.external

    chat.shared_channels.add(chat.OTHER_CHANNEL)
    assert (await is_external(chat.CHANNEL), await is_external(chat.OTHER_CHANNEL)) == (False, True)
    chat.scopes.remove("channels:read")
    assert await is_external(chat.CHANNEL)


async def test_approving_a_message_that_was_deleted_meanwhile_says_so(chat, adapter, inbox):
    said = await chat.say("Yes.", mention=False, user=chat.STAFF)
    await chat.delete(said)

    assert "can't read" in (await chat.private(await chat.approve(said))).text
    assert inbox.approvals == []


async def test_a_question_by_command_is_acknowledged_once_it_is_stored(
    chat, adapter, inbox, monkeypatch
):
    acknowledged_early = []

    async def store(command):
        await command.respond(Post("A round trip, which an acknowledgement would overtake."))
        acknowledged_early.append(bool(chat.ack_seconds))

    monkeypatch.setattr("bots.slack.app.STORING_SECONDS", 60)
    monkeypatch.setattr(inbox, "command", store)
    typed = await chat.command("ask why?")

    await until(lambda: typed.ack_seconds)
    assert acknowledged_early == [False]


async def test_a_long_korean_post_can_be_corrected(chat, adapter):
    place, text = place_of(chat, await chat.say("question")), "환불은 7일 이내입니다. " * 150 + "끝"
    references = await adapter.post(place, Post("old"))

    await adapter.edit(place, references, Post(text))

    assert [post.text for post in chat.posts] == [text]


async def test_a_long_korean_post_is_whole_as_plain_text_too(chat, adapter):
    place, text = place_of(chat, await chat.say("question")), "환불은 7일 이내입니다. " * 150 + "끝"
    chat.fail("post", "error", "invalid_blocks")

    await adapter.post(place, Post(text))

    assert [post.text for post in chat.posts] == [text]


@pytest.mark.parametrize("is_member", [True, False])
async def test_a_private_reply_is_in_its_thread_unless_the_bot_has_left(
    chat, adapter, inbox, is_member
):
    question = await chat.say("question")
    await adapter.post(place_of(chat, question), Post("a", buttons=(Button("why", "1", "Why?"),)))
    chat.closed_channels = set() if is_member else {chat.CHANNEL}
    clicked = await chat.click(chat.posts[0], "why")

    await (await until(lambda: inbox.clicks))[0].respond(Post("Because."))

    assert [reply.thread for reply in clicked.private] == [question.id if is_member else ""]


async def test_a_group_dm_has_follow_ups_and_is_not_shared(chat, adapter, inbox):
    first = await chat.say("refunds?", channel=chat.GROUP_DM)
    await chat.command("ask why?", channel=chat.GROUP_DM)
    [command] = await until(lambda: inbox.commands)
    assert not (command.place.external or command.place.direct)

    follow_up = await inbox.heard(await chat.say("and on Free?", mention=False, thread=first))

    assert follow_up.place.thread_id == first.id


async def test_an_app_without_the_newer_scopes_works_and_is_told_what_it_would_gain(chat, inbox):
    chat.scopes -= {"mpim:history", "mpim:read", "usergroups:read"}
    adapter = adapter_from_settings(chat, CITEDESK_STAFF=chat.GROUP)

    async with listening(chat, inbox, adapter):
        await inbox.heard(await chat.say("refunds?", channel=chat.GROUP_DM))
    fixes = [fix for fix in (await adapter.check()).values() if fix]

    assert all(isinstance(fix, Advice) for fix in fixes)
    assert "mpim:history (to follow threads in group direct messages)" in fixes[0]
    assert "usergroups:read" in fixes[-1] and chat.GROUP in fixes[-1]


async def test_a_listed_groups_members_carry_its_id_for_as_long_as_they_are_in_it(
    chat, inbox, monkeypatch
):
    async def roles_of(user):
        return (await inbox.heard(await chat.say("hi", user=user))).author.role_ids

    async def refreshed():
        calls = chat.calls["group"]
        await until(lambda: chat.calls["group"] > calls + 1)

    monkeypatch.setattr(groups, "REFRESH_SECONDS", 0.01)
    async with listening(chat, inbox, adapter_from_settings(chat, CITEDESK_ADMINS=chat.GROUP)):
        assert [await roles_of(chat.STAFF), await roles_of(chat.USER)] == [{chat.GROUP}, set()]
        await chat.command("status", user=chat.STAFF)
        assert (await until(lambda: inbox.commands))[0].person.role_ids == {chat.GROUP}

        chat.fail("group", "http", 503, times=10_000)
        await refreshed()
        assert await roles_of(chat.STAFF) == {chat.GROUP}

        chat.heal()
        del chat.groups[chat.GROUP]
        await refreshed()
        assert await roles_of(chat.STAFF) == set()


@pytest.mark.parametrize("is_allowed", [True, False])
async def test_a_workflow_asks_like_a_person_only_if_it_is_allowed(chat, inbox, is_allowed):
    allowed = chat.WORKFLOW if is_allowed else "BOTHER999"
    async with listening(chat, inbox, adapter_from_settings(chat, CITEDESK_ALLOWED_BOTS=allowed)):
        form = await chat.submit_workflow(f"<@{chat.USER}> asks: refunds?", mention=False)
        question = await inbox.heard(form)
        receipt = await inbox.heard(await chat.submit_workflow("Ok?", mention=False, thread=form))

    assert (question.author.is_bot, question.mentions_others) == (not is_allowed, not is_allowed)
    assert receipt.author.is_bot


async def test_a_staff_channel_or_group_that_would_not_work_fails_its_check(chat):
    async def fixes(**settings):
        found = await adapter_from_settings(chat, **settings).check()
        assert not any(isinstance(fix, Advice) for fix in found.values())
        return " ".join(filter(None, found.values()))

    assert await fixes(CITEDESK_STAFF=chat.GROUP) == await fixes(CITEDESK_HANDOFF=chat.STAFF) == ""
    chat.closed_channels = {chat.OTHER_CHANNEL, chat.PRIVATE_CHANNEL}
    chat.archived_channels = {chat.CHANNEL}
    chat.groups["SEMPTY001"] = []

    assert "/invite" in await fixes(CITEDESK_STAFF_CHANNEL=chat.OTHER_CHANNEL)
    assert "/invite" in await fixes(CITEDESK_STAFF_CHANNEL=chat.PRIVATE_CHANNEL)
    assert "archived" in await fixes(CITEDESK_STAFF_CHANNEL=chat.CHANNEL)
    assert "no_such_subteam" in await fixes(CITEDESK_HANDOFF="SWRONG001")
    assert "no_such_subteam" in await fixes(CITEDESK_ADMINS="SWRONG001")
    assert "no members" in await fixes(CITEDESK_HANDOFF="SEMPTY001")
    assert "cannot be pinged" in await fixes(CITEDESK_HANDOFF=chat.CHANNEL)
    chat.read_only_channels = {chat.STAFF_CHANNEL}
    assert "posting permissions" in await fixes()


async def test_an_outage_during_the_staff_checks_is_only_a_note(chat, inbox):
    async with listening(chat, inbox, adapter_from_settings(chat)) as adapter:
        assert list((await adapter.check_staff()).values()) == [None, None]
        chat.fail("info", "http", 503)
        chat.fail("group", "ratelimit", 30)

        assert [type(fix) for fix in (await adapter.check_staff()).values()] == [Advice] * 2


async def test_an_approval_asks_about_its_channel_once(chat, adapter, inbox):
    await chat.approve(await chat.say("Yes.", user=chat.STAFF, channel=chat.PRIVATE_CHANNEL))

    [approval] = await until(lambda: inbox.approvals)

    assert (approval.private, chat.calls["info"]) == (True, 1)
