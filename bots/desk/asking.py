"""`/citedesk ask` and `/citedesk quiz`, which become questions in a thread."""

import asyncio
from dataclasses import replace

from bots.contract import Command, DeliveryError, Message, Post
from bots.desk import admission, incident, manners, posts
from bots.desk.cleaning import clean
from bots.desk.context import Context
from bots.ledger import marks, records
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import quote, shorten

PRIVATE_REPLY_SECONDS = 840
"""A command can be answered for 15 minutes on Discord, and for 30 on Slack."""


class Asking:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def ask(self, command: Command) -> None:
        if not command.argument.strip():
            await command.respond(Post(say("ask_usage", "en")))
        else:
            await self._submit(command, command.argument, may_be_private=True)

    async def quiz(self, command: Command) -> None:
        if not command.argument.strip():
            await command.respond(Post(say("quiz_usage", "en")))
        else:
            await self._submit(command, f"quiz me on {command.argument.strip()}")

    async def _submit(self, command: Command, text: str, *, may_be_private: bool = False) -> None:
        context, place = self._context, command.place
        message_id = records.NO_MESSAGE + command.id
        message = Message(
            place, message_id, command.person, text, context.clock(), mentions_bot=True
        )
        cleaned = clean(message)
        turn = await self._check(cleaned.message)
        if isinstance(turn, str):
            await command.respond(Post(say(turn, detect_language(text))))
            return
        kind = manners.kind_of_addressed(context.policy.channel(place).mode)
        if kind == Kind.DIRECT:
            try:
                cleaned = replace(cleaned, message=await self._show(cleaned.message))
            except DeliveryError:
                if not may_be_private:
                    raise
                kind = Kind.PRIVATE
        record = await context.persist(admission.enqueue, context, cleaned, kind, turn)
        context.signals.questions.set()
        if record and kind == Kind.PRIVATE:
            await command.respond(await self._private_reply(record))
        else:
            words = "shadow" if kind == Kind.SHADOW else "asked_in_thread"
            await command.respond(Post(say(words, detect_language(text))))

    async def _check(self, message: Message) -> str | int:
        context = self._context
        if context.policy.channel(message.place).mode == "off":
            return "off"
        if await context.ledger.fetch(marks.is_paused, message.place):
            return "paused"
        return await context.ledger.change(admission.check_limits, context, message, Kind.DIRECT)

    async def _show(self, message: Message) -> Message:
        """Nobody else sees a command, so the bot posts the question before its answer."""
        place, text = message.place, message.text
        door = self._context.door
        post = Post(
            f"**{say('asked', detect_language(text))}**\n{quote(shorten(text, 1500))}",
            key=records.key_of(place, message.id) + ":asked",
            title=shorten(text, posts.TITLE_CHARACTERS),
        )
        if place.thread_id:
            await door.post(place, post)
            return message
        thread, message_id, link = await door.open_thread(place, post)
        return replace(message, place=thread, id=message_id, link=link)

    async def _private_reply(self, queued: Record) -> Post:
        ledger = self._context.ledger
        record: Record | None = queued
        async with asyncio.timeout(PRIVATE_REPLY_SECONDS):
            while record and record.state == State.QUEUED:
                await asyncio.sleep(self._context.timings.poll / 4)
                record = await ledger.fetch(records.by_id, queued.id)
        if record is None or not record.answer:
            return Post(say("error", detect_language(queued.text)))
        if record.intent is None or record.outcome is None:
            text = await ledger.fetch(incident.atop, self._context, record.answer, record.language)
            return Post(text)
        notice = await ledger.fetch(incident.notice, self._context, record.language)
        cited = (await ledger.fetch(records.citations_of, [record.id]))[record.id]
        hidden = Post(say("hidden", record.language))
        return replace(posts.stored_post(record, cited, notice), otherwise=hidden)
