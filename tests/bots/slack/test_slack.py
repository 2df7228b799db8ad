import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from bots.contract import DeliveryError, Post
from bots.slack import indicator
from bots.slack.events import Identity, plain_text
from bots.slack.manifest import create_app_link, manifest
from tests.standins.adapters import adapter_for, place_of
from tests.standins.chat import until


@pytest.fixture
def chat(slack):
    return slack


def test_the_manifest_in_deploy_and_in_the_link_is_the_one_in_code():
    shipped = Path(__file__).parents[3] / "deploy" / "slack-manifest.yaml"
    [linked] = parse_qs(urlsplit(create_app_link()).query)["manifest_json"]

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
