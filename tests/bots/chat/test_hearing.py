"""What each adapter tells the desk."""

from bots.contract import Button, Place, Post
from tests.standins.adapters import listening, place_of
from tests.standins.chat import until


async def test_a_mention_arrives_as_plain_text_in_a_conversation_of_its_own(chat, adapter, inbox):
    said = await chat.say("is a < b & c > d?", attachments=2)

    message = await inbox.heard(said)

    assert message.text == "is a < b & c > d?"
    assert (message.place.channel_id, message.place.thread_id) == (chat.CHANNEL, said.id)
    assert (message.author.id, message.author.is_bot) == (chat.USER, False)
    assert (message.mentions_bot, message.mentions_others, message.attachments) == (True, False, 2)
    assert said.id.replace(".", "") in message.link


async def test_a_message_in_a_thread_belongs_to_the_threads_channel(chat, adapter, inbox):
    first = await chat.say("one")
    second = await chat.say(f"<@{chat.STAFF}> two", thread=first)

    message = await inbox.heard(second)

    assert message.place == (await inbox.heard(first)).place
    assert message.mentions_others


async def test_a_direct_message_has_no_thread(chat, adapter, inbox):
    said = await chat.say("hello", direct=True)

    message = await inbox.heard(said)
    await adapter.post(message.place, Post("hi", reply_to=said.id))

    assert (message.place.direct, message.place.thread_id, message.text) == (True, "", "hello")
    assert [reply.text for reply in chat.replies(said)] == ["hi"]


async def test_other_bots_are_marked_and_own_posts_are_dropped(chat, adapter, inbox):
    await adapter.post(Place(chat.name, chat.CHANNEL), Post("mine"))

    message = await inbox.heard(await chat.say("theirs", bot=True))

    assert message.author.is_bot
    assert {heard.text for heard in inbox.received} == {"theirs"}


async def test_an_edit_is_passed_on_but_a_link_preview_is_not(chat, adapter, inbox):
    said = await chat.say("old")
    await chat.edit(said)
    await chat.edit(said, "new")

    await until(lambda: inbox.edits)

    assert {(edit.id, edit.text) for edit in inbox.edits} == {(said.id, "new")}
    assert {message.text for message in inbox.received} == {"old"}


async def test_deletions_name_the_message_and_its_channel(chat, adapter, inbox):
    parent = await chat.say("parent")
    child = await chat.say("child", thread=parent)
    await chat.delete(child)
    await chat.delete(parent)

    await until(lambda: len(inbox.deletions) == 2)

    assert {(place.channel_id, place.thread_id, id_) for place, id_ in inbox.deletions} == {
        (chat.CHANNEL, parent.id, child.id),
        (chat.CHANNEL, parent.id, parent.id),
    }


async def test_a_command_is_acknowledged_and_answered_privately(chat, adapter, inbox):
    typed = await chat.command("reingest docs/a b.md", user=chat.ADMIN)

    [command] = await until(lambda: inbox.commands)
    await command.respond(Post("**Done** @everyone"))

    assert (command.name, command.argument) == ("reingest", "docs/a b.md")
    assert (command.person.id, command.place.channel_id) == (chat.ADMIN, chat.CHANNEL)
    assert command.place.thread_id == ""
    assert await until(lambda: typed.ack_seconds)
    assert "Done" in typed.private[0].text
    assert (typed.private[0].pings, chat.posts) == ([], [])


async def test_a_command_that_fails_says_so(chat, adapter, inbox):
    async def broken(command):
        raise OSError("disk full")

    inbox.command = broken

    assert "went wrong" in (await chat.private(await chat.command("status"))).text


async def test_a_button_works_after_a_restart_also_on_a_private_reply(chat, inbox):
    buttons = (Button("send", "7:a", "Send"), Button("skip", "", "Skip"))
    async with listening(chat, inbox) as adapter:
        said = await chat.say("question")
        await adapter.post(place_of(chat, said), Post("answer", buttons=buttons))

    async with listening(chat, inbox):
        pressed = await chat.click(await chat.reply(said), "send", user=chat.OTHER_USER)
        await (await until(lambda: inbox.clicks))[0].respond(Post("Sure?", buttons=buttons))
        await chat.click(pressed.private[0], "skip")
        await until(lambda: len(inbox.clicks) == 2)

    first, second = inbox.clicks
    assert (first.action, first.value, first.person.id) == ("send", "7:a", chat.OTHER_USER)
    assert (second.action, second.value) == ("skip", "")
    assert first.place.thread_id == second.place.thread_id == said.id


async def test_the_approval_form_brings_the_whole_message_and_its_fields(chat, adapter, inbox):
    question = await chat.say("Is checkout down?")
    text = "Yes & we are on it. " * 90 + "Sorry."
    reply = await chat.say(text, mention=False, thread=question, user=chat.STAFF)

    sent = await chat.approve(reply, question=" Checkout fails ", expires_in="4h")
    [approval] = await until(lambda: inbox.approvals)
    await approval.respond(Post("Approved."))

    assert (approval.question, approval.expires_in) == ("Checkout fails", "4h")
    assert (approval.message.text, approval.message.author.id) == (text, chat.STAFF)
    assert (approval.message.place.thread_id, approval.person.id) == (question.id, chat.STAFF)
    assert sent.private[0].text == "Approved."


async def test_with_two_replicas_one_acts_on_a_command(chat, inbox):
    async with listening(chat, inbox), listening(chat, inbox):
        await chat.command("pause")
        await until(lambda: inbox.commands)
        await chat.command("status")
        await until(lambda: inbox.commands[-1].name == "status")

    assert [command.name for command in inbox.commands] == ["pause", "status"]
