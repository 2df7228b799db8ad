"""The Web API methods that the bot may call."""

import json
import time

from aiohttp import web

from bots.slack.manifest import manifest
from tests.standins.chat import Said, json_response
from tests.standins.slack import rules
from tests.standins.slack.sockets import SocketMode

RESPONSE_URL_USES = 5
_SCOPE_PREFIXES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


class Refused(Exception):
    pass


class WebApi(SocketMode):
    BOT, BOT_ID, TEAM = "UBOT00001", "BBOT00001", "T00000001"

    def __init__(self):
        super().__init__()
        self.bot_token, self.app_token = "xoxb-standin-bot-token", "xapp-standin-app-token"
        self.scopes = set(manifest()["oauth_config"]["scopes"]["bot"])
        self.events = set(manifest()["settings"]["event_subscriptions"]["bot_events"])
        self.shared_channels = set()
        self.closed_channels = set()
        """Those that the bot is not a member of."""
        self.archived_channels, self.read_only_channels = set(), set()
        self.groups = {self.GROUP: [self.STAFF]}
        """The members of each user group."""
        self.files = {}
        self.homes, self.prompts = {}, {}
        """Each person's Home tab, and each direct conversation's suggested prompts."""
        self.largest_file = 2**30
        self._slots = {}
        self.page_size = 1000
        self._last_microsecond = 0
        self._methods = {
            "apps.connections.open": ("connect", None, lambda _: {"url": self._new_socket_url()}),
            "auth.test": ("identify", None, self._identity),
            "chat.postMessage": ("post", "chat:write", self._post),
            "chat.update": ("edit", "chat:write", self._update),
            "chat.delete": ("delete", "chat:write", self._remove),
            "chat.postEphemeral": ("private", "chat:write", self._ephemeral),
            "conversations.replies": ("history", "channels:history", self._history),
            "conversations.history": ("history", "channels:history", self._history),
            "conversations.info": ("info", None, self._info),
            "users.conversations": ("channels", None, self._joined),
            "files.info": ("file", "files:read", lambda call: {"file": self.files[call["file"]]}),
            "usergroups.users.list": ("group", "usergroups:read", self._group),
            "assistant.threads.setStatus": ("working", "chat:write", self._indicate),
            "reactions.add": ("working", "reactions:write", self._indicate),
            "reactions.remove": ("working", "reactions:write", lambda _: {}),
            "views.open": ("form", None, self._open_view),
            "views.publish": ("home", None, self._publish),
            "assistant.threads.setSuggestedPrompts": ("prompts", "assistant:write", self._suggest),
            "files.getUploadURLExternal": ("slot", "files:write", self._slot),
            "files.completeUploadExternal": ("share", "files:write", self._share_file),
        }

    def _add_routes(self, router):
        router.add_get("/link", self._link)
        router.add_post("/respond/{id}", self._respond)
        router.add_post("/upload/{id}", self._upload)
        for method in self._methods:
            router.add_route("*", f"/api/{method}", self._call)

    def _too_many_requests(self, seconds):
        body = {"ok": False, "error": "ratelimited"}
        return json_response(body, 429, {"Retry-After": str(max(1, round(seconds)))})

    def _error(self, code):
        return json_response({"ok": False, "error": code})

    async def _call(self, request):
        operation, scope, method = self._methods[request.path.removeprefix("/api/")]
        is_json = request.content_type == "application/json"
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        token = self.app_token if operation == "connect" else self.bot_token

        async def perform():
            if request.headers.get("Authorization") != f"Bearer {token}":
                return self._error("invalid_auth")
            if scope and scope not in self.scopes:
                return self._error("missing_scope")
            try:
                body = {"ok": True, **method(arguments)}
            except Refused as refusal:
                return self._error(str(refusal))
            return json_response(body, headers={"X-OAuth-Scopes": ",".join(self.scopes)})

        return await self._serve(request, operation, perform)

    def _new_ts(self, age=0.0):
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        seconds, fraction = divmod(self._last_microsecond - int(age * 1e6), 10**6)
        return f"{seconds}.{fraction:06d}"

    def _identity(self, _):
        names = {"user_id": self.BOT, "bot_id": self.BOT_ID, "team_id": self.TEAM}
        return {**names, "url": "https://standin.slack.example/"}

    def _written(self, arguments, said):
        for code, reason in rules.problems(arguments, is_update="ts" in arguments):
            self.violations.append(reason)
            raise Refused(code)
        said.raw |= {k: arguments[k] for k in ("text", "blocks", "metadata") if k in arguments}
        said.text, said.pings = rules.shown_text(said.raw), rules.pings(said.raw)
        if said.channel == self.STAFF_CHANNEL:  # A mention notifies only a channel's members.
            said.pings = [who for who in said.pings if who not in (self.USER, self.OTHER_USER)]
        said.buttons = {name: b.get("value", "") for name, b in rules.buttons(said.raw).items()}
        return said

    def _post(self, arguments):
        if (arguments.get("unfurl_links"), arguments.get("unfurl_media")) != (False, False):
            self.violations.append("a post that allows link previews")
        parent = self.messages.get(arguments.get("thread_ts"))
        thread = parent.conversation if parent and not parent.deleted else ""
        ts = self._new_ts()
        raw = {"type": "message", "ts": ts, "user": self.BOT, "bot_id": self.BOT_ID}
        raw |= {"thread_ts": thread} if thread else {}
        post = self._written(arguments, Said(ts, arguments["channel"], "", self.BOT, thread, raw))
        self._store(post)
        self._later(self.event(post.channel, raw))
        return {"channel": post.channel, "ts": ts, "message": raw}

    def _own(self, arguments):
        post = self.messages.get(arguments["ts"])
        if (
            not post
            or post.deleted
            or (post.channel, post.user) != (arguments["channel"], self.BOT)
        ):
            raise Refused("message_not_found")
        return post

    def _update(self, arguments):
        self._written(arguments, self._own(arguments)).edits += 1
        return {"ts": arguments["ts"]}

    def _remove(self, arguments):
        self._own(arguments).deleted = True
        return {}

    def _history(self, arguments):
        thread = arguments.get("ts", "")
        if arguments["channel"] in self.closed_channels:
            raise Refused("not_in_channel")
        if thread and (thread not in self.messages or self.messages[thread].deleted):
            raise Refused("thread_not_found")
        oldest, latest = arguments.get("oldest", "0"), arguments.get("latest", "9")
        ends = (oldest, latest) if arguments.get("inclusive") in ("1", "true") else ()
        there = self.lying_in(arguments["channel"], thread)
        there += [self.messages[thread]] if thread else []
        found = [
            said.raw | self._replies_to(said)
            for said in sorted(there, key=lambda said: said.id)
            if said.channel == arguments["channel"]
            if said.id == thread or oldest < said.id < latest or said.id in ends
        ][:: 1 if thread else -1]
        if arguments.get("include_all_metadata") not in ("1", "true"):
            found = [{**raw, "metadata": {}} for raw in found]
        return self._page("messages", found, arguments)

    def _replies_to(self, parent):
        if parent.thread:
            return {}
        replies = [said.id for said in self.lying_in(parent.channel, parent.id)]
        return {"thread_ts": parent.id, "latest_reply": max(replies)} if replies else {}

    def _page(self, key, found, arguments):
        start = int(arguments.get("cursor") or 0)
        end = start + min(int(arguments.get("limit", 100)), self.page_size)
        more = {"next_cursor": str(end) if end < len(found) else ""}
        return {key: found[start:end], "has_more": end < len(found), "response_metadata": more}

    def _joined(self, arguments):
        """Only channels in which something was said."""
        names = {"public_channel": "channel", "private_channel": "group"}
        kinds = [names.get(kind, kind) for kind in arguments["types"].split(",")]
        if any(f"{_SCOPE_PREFIXES[kind]}:read" not in self.scopes for kind in kinds):
            raise Refused("missing_scope")
        found = [
            {"id": channel, "is_ext_shared": channel in self.shared_channels}
            for channel in sorted({said.channel for said in self.messages.values()})
            if self._kind(channel) in kinds and channel not in self.closed_channels
        ]
        return self._page("channels", found, arguments)

    def _refuse_download(self, authorization):
        if authorization != f"Bearer {self.bot_token}" or "files:read" not in self.scopes:
            return web.Response(text="<!DOCTYPE html><h1>Sign in</h1>", content_type="text/html")
        return None

    def _info(self, arguments):
        channel = arguments["channel"]
        kind = self._kind(channel)
        if f"{_SCOPE_PREFIXES[kind]}:read" not in self.scopes:
            raise Refused("missing_scope")
        if kind != "channel" and channel in self.closed_channels:
            raise Refused("channel_not_found")
        return {
            "channel": {
                "is_ext_shared": channel in self.shared_channels,
                "is_private": kind != "channel",
                "is_member": channel not in self.closed_channels,
                "is_archived": channel in self.archived_channels,
                "is_read_only": channel in self.read_only_channels,
            }
        }

    def _kind(self, channel):
        kinds = {self.PRIVATE_CHANNEL: "group", self.GROUP_DM: "mpim"}
        return "im" if self.is_direct(channel) else kinds.get(channel, "channel")

    def _group(self, arguments):
        if arguments["usergroup"] not in self.groups:
            raise Refused("no_such_subteam")
        return {"users": self.groups[arguments["usergroup"]]}

    def _indicate(self, arguments):
        channel = arguments.get("channel_id") or arguments["channel"]
        self.indicators.append((channel, arguments.get("status", arguments.get("name"))))
        return {}

    def _open_view(self, arguments):
        view = arguments["view"]
        if problems := list(rules.form_problems(view)):
            self.violations += problems
            raise Refused("invalid_arguments")
        self.interactions[arguments["trigger_id"]].form = view
        return {}

    def _publish(self, arguments):
        view, user = arguments["view"], arguments["user_id"]
        if view["type"] != "home":
            raise Refused("invalid_arguments")
        self.homes[user] = self._written(view, Said("", f"D{user[1:]}", "", self.BOT, raw=view))
        return {}

    def _suggest(self, arguments):
        if "thread_ts" in arguments or not 1 <= len(arguments["prompts"]) <= 4:
            self.violations.append("an agent's prompts in a thread, or not 1 to 4 of them")
        self.prompts[arguments["channel_id"]] = [each["message"] for each in arguments["prompts"]]
        return {}

    def _slot(self, arguments):
        if not 0 < (length := int(arguments["length"])) <= self.largest_file:
            raise Refused("file_upload_size_restricted" if length else "missing_argument")
        file_id = f"F{next(self._numbers)}"
        self._slots[file_id] = {"name": arguments["filename"], "length": length, "data": b""}
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    async def _upload(self, request):
        data = await request.read()

        async def perform():
            self._slots[request.match_info["id"]]["data"] = data
            return web.Response(text=f"OK - {len(data)}")

        return await self._serve(request, "upload", perform)

    def _share_file(self, arguments):
        [file] = json.loads(arguments["files"])
        slot, channel = self._slots.pop(file["id"]), arguments["channel_id"]
        if len(slot["data"]) != slot["length"]:
            self.violations.append("a file that is shared before all of it has arrived")
        if channel in self.closed_channels:
            raise Refused("not_in_channel")
        ts, thread = self._new_ts(), arguments.get("thread_ts", "")
        raw = {"ts": ts, "user": self.BOT, "text": arguments.get("initial_comment", "")}
        said = self._store(Said(ts, channel, raw["text"], self.BOT, thread, raw))
        said.pings, said.files = rules.pings(raw), {slot["name"]: slot["data"]}
        return {"files": [file]}

    def _show_privately(self, interaction, arguments):
        said = Said(
            self._new_ts(), interaction.channel, "", self.BOT, arguments.get("thread_ts", "")
        )
        interaction.private.append(self._written(arguments, said))

    def _ephemeral(self, arguments):
        """Counts towards that person's last interaction in the channel."""
        if arguments["channel"] in self.closed_channels:
            raise Refused("channel_not_found")
        who = (arguments["user"], arguments["channel"])
        theirs = [each for each in self.interactions.values() if (each.user, each.channel) == who]
        self._show_privately(theirs[-1], arguments)
        return {}

    async def _respond(self, request):
        interaction, body = self.interactions[request.match_info["id"]], await request.json()

        async def perform():
            if interaction.expired or len(interaction.private) >= RESPONSE_URL_USES:
                return web.Response(status=404, text="expired_url")
            if (
                body.get("response_type") != "ephemeral"
                or body.get("replace_original") is not False
            ):
                self.violations.append("a response that is public or replaces the answer")
            if "thread_ts" in body:
                self.violations.append("thread_ts in a response that is not in_channel")
            try:
                self._show_privately(interaction, body)
            except Refused as refusal:
                return web.Response(status=400, text=str(refusal))
            return web.Response(text="ok")

        return await self._serve(request, "private", perform)

    async def event(self, channel, event, *, attempt=0):
        """Sends any event about a channel; a message only if the app may hear it."""
        kind = {"channel_type": self._kind(channel)}
        prefix = _SCOPE_PREFIXES[self._kind(channel)]
        is_heard = f"message.{prefix}" in self.events and f"{prefix}:history" in self.scopes
        # The history scope of public channels is taken away only to refuse reading.
        if event["type"] == "message" and not is_heard and prefix != "channels":
            return
        if event["type"] == "app_home_opened" and event["type"] not in self.events:
            return
        payload = {
            "type": "event_callback",
            "team_id": self.TEAM,
            "event_id": f"Ev{next(self._numbers)}",
            "is_ext_shared_channel": channel in self.shared_channels,
            "event": {"channel": channel, **(kind if event["type"] == "message" else {}), **event},
        }
        await self.send("events_api", payload, attempt=attempt)

    def is_direct(self, channel):
        return channel.startswith("D")
