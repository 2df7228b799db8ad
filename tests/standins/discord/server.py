"""What people do in a Discord server."""

from tests.standins.chat import Interaction, Upload, until
from tests.standins.discord.rest import Rest
from tests.standins.discord.world import DIRECT, NOW

COMMAND, CLICK, FORM_SENT = 2, 3, 5


class DiscordStandIn(Rest):
    name = "discord"
    USER, OTHER_USER = "600000000000000001", "600000000000000002"
    STAFF, ADMIN = "600000000000000003", "600000000000000004"

    @property
    def environment(self):
        return {
            "DISCORD_TOKEN": self.token,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": self.gateway_url,
        }

    async def say(
        self,
        text,
        *,
        mention=True,
        user=USER,
        channel=Rest.CHANNEL,
        thread=None,
        direct=False,
        bot=False,
        attachments=0,
        files=(),
        reply_to=None,
        forward=None,
        age=0.0,
        deliver=True,
    ):
        """`thread` is any message of the conversation; `age` backdates it by so many seconds.

        A reply lies where `reply_to` does, and pings nobody. A forward has no text on Discord, so
        a text or a mention follows it as a reply, and that is returned.
        """
        if direct:
            channel = f"5{user[1:]}"
            self._channel_types[channel] = DIRECT
        beside = reply_to.raw["channel_id"] if reply_to and not direct else channel
        where = await self._inside(thread) if thread else beside
        content = self._typed(text, mention and not self.is_direct(where))
        if forward and content:
            there = {"user": user, "channel": where, "age": age, "deliver": deliver}
            reply_to, forward = await self.say("", mention=False, forward=forward, **there), None
        said = self._new_message(where, user, content, bot=bot, message_id=self._new_id(age))
        files = [*files, *(Upload("archive.bin") for _ in range(attachments))]
        said.raw["attachments"] = [self._attach(file) for file in files]
        said.raw |= self._pointing(forward or reply_to, is_forward=bool(forward))
        self._store(said)
        if deliver:
            await self.deliver(said)
        return said

    def name_of(self, user):
        return self._user(user)["username"]

    def _attach(self, upload):
        file_id, url = self._host(upload)
        details = {"filename": upload.name, "size": len(upload.data), "id": file_id}
        signed = f"{url}?ex=1&is=2&hm=3"
        return details | {"content_type": upload.media_type, "url": signed, "proxy_url": signed}

    def _pointing(self, said, *, is_forward):
        if not said:
            return {}
        reference = {"message_id": said.id, "channel_id": said.raw["channel_id"]}
        reference |= {"type": int(is_forward)} | self._guild_of(said.channel)
        if not is_forward:
            return {"type": 19, "message_reference": reference, "referenced_message": said.raw}
        copy = {k: v for k, v in said.raw.items() if k not in ("id", "channel_id", "author")}
        return {"message_reference": reference, "message_snapshots": [{"message": copy}]}

    def tags_of(self, said):
        """The names of the tags on the forum post that this message lies in."""
        applied = self.threads[said.conversation].get("applied_tags", ())
        return [self.forum_tags[int(tag) - 1] for tag in applied]

    async def add_tags(self, forum, *names):
        self.forum_tags += names
        await self.dispatch("CHANNEL_UPDATE", self._channel(forum))

    async def _inside(self, said):
        if self.is_direct(said.channel):
            return said.channel
        if said.conversation not in self.threads:
            thread = self._new_thread(said.conversation, said.channel, "Made by a person")
            await self.dispatch("THREAD_CREATE", thread)
        return said.conversation

    async def open_forum_post(self, title):
        """Returns the thread; its first message follows with `start_forum_post`."""
        thread = self._new_thread(self._new_id(), self.FORUM, title)
        await self.dispatch("THREAD_CREATE", thread | {"newly_created": True})
        return thread

    async def start_forum_post(self, thread, text, *, mention=False):
        content = self._typed(text, mention)
        said = self._new_message(thread["id"], self.USER, content, message_id=thread["id"])
        await self.deliver(self._store(said))
        return said

    def _typed(self, text, mention):
        return f"<@{self.BOT}> {text}".strip() if mention else text

    async def deliver(self, said):
        """Sends the message's event, again if need be."""
        await self.dispatch("MESSAGE_CREATE", self._on_gateway(said))

    async def edit(self, said, text=None, *, mention=True):
        """Without a text, only a link preview is added."""
        if text is not None:
            said.text = text
            said.raw = said.raw | self._content(self._typed(text, mention))
            said.raw["edited_timestamp"] = NOW
        await self.dispatch("MESSAGE_UPDATE", self._on_gateway(said))

    async def delete(self, said, *, deliver=True):
        said.deleted = True
        event = {"id": said.id, "channel_id": said.raw["channel_id"]}
        if deliver:
            await self.dispatch("MESSAGE_DELETE", event | self._guild_of(said.channel))

    async def _interact(self, kind, user, where, data, **more):
        interaction = Interaction(self._new_id(), user, where)
        self.interactions[interaction.id] = interaction
        channel = self._channel(where)
        guild = self._guild_of(channel.get("parent_id", where))
        member = self._member(user) | {"permissions": "8"}
        event = {
            "id": interaction.id,
            "token": interaction.id,
            "application_id": self.BOT,
            "type": kind,
            "version": 1,
            "channel": channel,
            "channel_id": where,
            "attachment_size_limit": 1,
            "data": data,
            **({"member": member, **guild} if guild else {"user": self._user(user)}),
        }
        await self.dispatch("INTERACTION_CREATE", event | more)
        return interaction

    async def command(self, text, *, user=USER, channel=Rest.CHANNEL):
        """`text` is what follows "/citedesk". Only what the bot has registered can be typed."""
        name, _, argument = text.partition(" ")
        slash = (await until(lambda: self.commands, "the commands to be registered"))[0]
        defined = {option["name"]: option for option in slash["options"]}[name]
        given = [defined["options"][0] | {"value": argument}] if argument else []
        chosen = {"name": name, "type": 1, "options": given}
        data = {"id": "1", "name": slash["name"], "type": 1, "options": [chosen]}
        return await self._interact(COMMAND, user, channel, data)

    async def click(self, post, action, *, user=USER):
        data = {"custom_id": f"{action}:{post.buttons[action]}", "component_type": 2}
        return await self._interact(CLICK, user, post.raw["channel_id"], data, message=post.raw)

    async def open_approval(self, said, *, user=STAFF):
        return await self._choose("Approve as answer", said, user)

    async def answer_this(self, said, *, user=USER):
        return await self._choose("Answer this", said, user)

    def _boxes(self, form):
        boxes = [label["component"] for label in form["components"]]
        return {box["custom_id"]: box.get("value", "") for box in boxes}

    async def _choose(self, name, said, user):
        commands = await until(lambda: self.commands, "the commands to be registered")
        [menu] = [command for command in commands if command["name"] == name]
        target = {"id": "2", "target_id": said.id, "resolved": {"messages": {said.id: said.raw}}}
        return await self._interact(COMMAND, user, said.raw["channel_id"], menu | target)

    async def _submit(self, opened, typed):
        form = opened.form
        boxes = [label["component"] for label in form["components"]]
        rows = [{"type": 18, "component": b | {"value": typed[b["custom_id"]]}} for b in boxes]
        data = {"custom_id": form["custom_id"], "components": rows}
        return await self._interact(FORM_SENT, opened.user, opened.channel, data)
