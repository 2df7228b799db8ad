"""What people do in a Slack workspace."""

from tests.standins.chat import Interaction, Said, Upload, until
from tests.standins.slack import rules
from tests.standins.slack.web_api import WebApi


class SlackStandIn(WebApi):
    name = "slack"
    USER, OTHER_USER, STAFF, ADMIN = "UASKER001", "UOTHER001", "USTAFF001", "UADMIN001"
    GROUP = "SSUPPORT1"
    CHANNEL, OTHER_CHANNEL, STAFF_CHANNEL = "CHELP0001", "COTHER001", "CSTAFF001"
    PRIVATE_CHANNEL, GROUP_DM = "CSECRET01", "CGROUPDM1"
    WORKFLOW = "Wf0FORM001"

    @property
    def environment(self):
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "SLACK_API_URL": f"{self.url}/api/",
        }

    def user(self, number):
        return f"U{number:08d}"

    def channel(self, number):
        return f"C{number:08d}"

    async def say(
        self,
        text,
        *,
        mention=True,
        user=USER,
        channel=CHANNEL,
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

        Slack has no replies outside threads, so `reply_to` shares the message, as `forward` does.
        """
        channel = thread.channel if thread else f"D{user[1:]}" if direct else channel
        in_thread = thread and (thread.thread or not self.is_direct(channel))
        parent = thread.conversation if in_thread else ""
        raw = {"type": "message", "ts": self._new_ts(age), "user": user}
        raw["text"] = self._typed(text, mention and not self.is_direct(channel))
        raw |= {"thread_ts": parent} if parent else {}
        raw |= {"bot_id": "BOTHER001"} if bot else {}
        raw["user_profile"] = {"display_name": self.name_of(user), "real_name": "Full Name"}
        if files := [*files, *(Upload("archive.bin") for _ in range(attachments))]:
            raw |= {"subtype": "file_share", "files": [self._attach(file) for file in files]}
        if shared := forward or reply_to:
            raw["attachments"] = [self._share(shared)]
        said = self._store(Said(raw["ts"], channel, text, user, parent, raw))
        if deliver:
            await self.deliver(said)
        return said

    def name_of(self, user):
        return f"user{user[1:].lower()}"

    def _attach(self, upload):
        file_id, url = self._host(upload)
        self.files[file_id] = {
            "id": file_id,
            "name": upload.name,
            "mimetype": upload.media_type,
            "size": len(upload.data),
            "mode": "hosted",
            "is_external": False,
            "url_private": url,
            "url_private_download": url,
        }
        return {"id": file_id, "mode": "tombstone"} if upload.gone else self.files[file_id]

    def _share(self, said):
        author = {"author_id": said.user, "author_name": self.name_of(said.user)}
        content = {key: said.raw[key] for key in ("ts", "text", "files") if key in said.raw}
        marks = {"is_share": True, "is_msg_unfurl": True, "channel_id": said.channel}
        return author | content | marks

    async def submit_workflow(self, text, *, mention=True, thread=None):
        """As Workflow Builder posts a form's answers: by no user, under a bot id that may vary."""
        said = await self.say(text, mention=mention, thread=thread, deliver=False)
        del said.raw["user"]
        sender = {"bot_id": f"B{next(self._numbers):08d}", "workflow_id": self.WORKFLOW}
        said.raw |= {"subtype": "bot_message", **sender}
        await self.deliver(said)
        return said

    def _typed(self, text, mention):
        """As Slack encodes it. "<@ID>" stays a mention."""
        encoded = text.replace("&", "&amp;")
        if "<@" not in text and "<!" not in text:
            encoded = encoded.replace("<", "&lt;").replace(">", "&gt;")
        return f"<@{self.BOT}> {encoded}".strip() if mention else encoded

    async def deliver(self, said, *, attempt=0):
        """Sends the message's events, again if need be. A mention has two."""
        await self.event(said.channel, said.raw, attempt=attempt)
        if f"<@{self.BOT}>" in said.raw["text"]:
            await self.event(said.channel, said.raw | {"type": "app_mention"}, attempt=attempt)

    async def edit(self, said, text=None, *, mention=True):
        """Without a text, only a link preview is added."""
        previous = said.raw
        if text is not None:
            edited = {"text": self._typed(text, mention), "edited": {"ts": self._new_ts()}}
            said.text, said.raw = text, previous | edited
        change = {"subtype": "message_changed", "message": said.raw, "previous_message": previous}
        await self.event(said.channel, {"type": "message", "ts": self._new_ts(), **change})
        if text is not None and mention:
            await self.event(said.channel, said.raw | {"type": "app_mention"})

    async def delete(self, said, *, deliver=True):
        said.deleted = True
        event = {"type": "message", "ts": self._new_ts(), "previous_message": said.raw}
        if any(other.thread == said.id for other in self.messages.values()):
            stone = {"subtype": "tombstone", "ts": said.id, "thread_ts": said.id, "text": "Deleted"}
            event |= {"subtype": "message_changed", "message": stone}
        else:
            event |= {"subtype": "message_deleted", "deleted_ts": said.id}
        if deliver:
            await self.event(said.channel, event)

    def _begin(self, user, channel):
        interaction = Interaction(f"trigger.{next(self._numbers)}", user, channel)
        self.interactions[interaction.id] = interaction
        url = f"{self.url}/respond/{interaction.id}"
        return interaction, {"trigger_id": interaction.id, "response_url": url}

    async def command(self, text, *, user=USER, channel=CHANNEL):
        """`text` is what follows "/citedesk"."""
        interaction, payload = self._begin(user, channel)
        payload |= {"command": "/citedesk", "text": text, "team_id": self.TEAM}
        payload |= {"user_id": user, "channel_id": channel}
        await self.send("slash_commands", payload, interaction=interaction)
        return interaction

    async def _interact(self, user, said, details):
        interaction, payload = self._begin(user, said.channel)
        payload |= {
            "user": {"id": user, "username": self.name_of(user)},
            "team": {"id": self.TEAM},
            "channel": {"id": said.channel},
        }
        await self.send("interactive", payload | details, interaction=interaction)
        return interaction

    async def click(self, post, action, *, user=USER):
        button = rules.buttons(post.raw)[action] | {"block_id": "b", "action_ts": self._new_ts()}
        container = {"type": "message", "message_ts": post.id, "channel_id": post.channel}
        container |= {"thread_ts": post.thread} if post.thread else {}
        details = {"type": "block_actions", "actions": [button], "container": container}
        details |= {"message": post.raw} if post.id in self.messages else {}
        return await self._interact(user, post, details)

    async def open_approval(self, said, *, user=STAFF):
        shortcut = {"type": "message_action", "callback_id": "approve_answer", "message": said.raw}
        return await self._interact(user, said, shortcut)

    async def answer_this(self, said, *, user=USER):
        shortcut = {"type": "message_action", "callback_id": "answer_this", "message": said.raw}
        return await self._interact(user, said, shortcut | {"action_ts": self._new_ts()})

    async def open_app(self, tab, *, user=USER):
        await self.event(f"D{user[1:]}", {"type": "app_home_opened", "user": user, "tab": tab})

    async def home(self, *, user=USER):
        """Opens the Home tab, and waits until it is written anew."""
        self.homes.pop(user, None)
        await self.open_app("home", user=user)
        return await until(lambda: self.homes.get(user), "the Home tab")

    async def click_at_home(self, action, *, user=USER):
        """Such a click comes with the view, and without a channel or an address to reply to."""
        view = self.homes[user].raw
        interaction, _ = self._begin(user, f"D{user[1:]}")
        payload = {
            "type": "block_actions",
            "trigger_id": interaction.id,
            "user": {"id": user},
            "team": {"id": self.TEAM},
            "container": {"type": "view", "view_id": "V0"},
            "view": view,
            "actions": [rules.buttons(view)[action] | {"block_id": "b"}],
        }
        await self.send("interactive", payload, interaction=interaction)
        return interaction

    def _boxes(self, form):
        return {b["block_id"]: b["element"].get("initial_value", "") for b in form["blocks"]}

    async def _submit(self, interaction, typed):
        form, user = interaction.form, interaction.user
        values = {name: {name: {"value": value or None}} for name, value in typed.items()}
        view = form | {"id": f"V{next(self._numbers)}", "state": {"values": values}}
        payload = {"type": "view_submission", "user": {"id": user}, "team": {"id": self.TEAM}}
        await self.send("interactive", payload | {"view": view}, interaction=interaction)
        return interaction
