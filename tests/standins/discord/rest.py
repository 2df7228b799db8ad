"""The REST routes that the bot may call."""

import json
import time
from functools import partial

from aiohttp import web

from tests.standins.chat import json_response, units
from tests.standins.discord import rules
from tests.standins.discord.world import TEXT, World

EPHEMERAL, NO_PREVIEWS, CONTENT_INTENT_FLAG = 64, 4, 1 << 19
DEFERRED_REPLY, FORM = 5, 9
ATTACH_FILES, MANAGE_THREADS, PRIVATE_THREAD = 1 << 15, 1 << 34, 12
_STATUS = dict.fromkeys([10003, 10004, 10007, 10008, 10013, 10015, 10062], 404)
_STATUS |= dict.fromkeys([50001, 50013, 160005], 403) | {40005: 413}


class Refused(Exception):
    pass


class Rest(World):
    def __init__(self):
        super().__init__()
        self.commands = []
        self.interactions_endpoint_url = None
        self.is_public = False
        self.departed = set()
        """Users who have left the servers."""
        self.largest_file = 10 * 2**20
        self.page_size = 100
        self.nonces = {}
        """Clear it to let the nonces lapse."""
        self.thinking = set()
        """Interactions that still show "thinking…"."""

    def _add_routes(self, router):
        router.add_get("/gateway", self._gateway)
        message = "/channels/{channel}/messages/{message}"
        for verb, path, operation, handler in (
            ("GET", "/users/@me", "identify", lambda _: self._user(self.BOT)),
            ("GET", "/users/@me/guilds", "info", self._guilds),
            ("GET", "/users/{user}", "user", self._known_user),
            ("GET", "/gateway/bot", "sessions", self._session_limit),
            ("GET", "/guilds/{guild}", "guild", self._guild_alone),
            ("GET", "/guilds/{guild}/members/{user}", "member", self._present_member),
            ("GET", "/oauth2/applications/@me", "info", self._application),
            ("PUT", f"/applications/{self.BOT}/commands", "commands", self._register),
            ("GET", "/channels/{channel}", "info", self._existing),
            ("GET", "/guilds/{guild}/threads/active", "threads", self._active_threads),
            ("GET", "/channels/{channel}/threads/archived/public", "threads", self._archived),
            ("PATCH", "/channels/{channel}", "unarchive", self._change_thread),
            ("POST", "/channels/{channel}/typing", "working", self._typing),
            ("GET", "/channels/{channel}/messages", "history", self._history),
            ("POST", "/channels/{channel}/messages", "post", self._post),
            ("GET", message, "message", lambda call: self._as_seen(self._message(call).raw)),
            ("PATCH", message, "edit", self._update),
            ("DELETE", message, "delete", self._remove),
            ("POST", f"{message}/threads", "thread", self._start_thread),
            ("POST", "/interactions/{id}/{token}/callback", "ack", self._callback),
            ("POST", "/webhooks/{app}/{token}", "private", self._follow_up),
            ("DELETE", "/webhooks/{app}/{token}/messages/@original", "private", self._dismiss),
        ):
            router.add_route(verb, f"/api/v10{path}", partial(self._call, operation, handler))

    def _too_many_requests(self, seconds):
        body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
        return json_response(body, 429, {"Via": "1.1 google"})

    def _error(self, code, field=None):
        errors = {"errors": {field: {"_errors": [{"message": "Invalid"}]}}} if field else {}
        return json_response({"code": code, "message": "Refused", **errors}, _STATUS.get(code, 400))

    async def _call(self, operation, handler, request):
        if request.content_type == "multipart/form-data":
            parts = dict(await request.post())
            body = json.loads(parts.pop("payload_json"))
            body["files"] = {part.filename: part.file.read() for part in parts.values()}
        else:
            body = await request.json() if request.can_read_body else None

        async def perform():
            authorized = request.headers.get("Authorization") == f"Bot {self.token}"
            if not (authorized or "token" in request.match_info):
                return json_response({"code": 0, "message": "401: Unauthorized"}, 401)
            try:
                result = handler({**request.query, **request.match_info, "body": body})
            except Refused as refusal:
                return self._error(*refusal.args)
            return web.Response(status=204) if result is None else json_response(result)

        return await self._serve(request, operation, perform)

    def _refuse_any(self, problems):
        if found := list(problems):
            self.violations += found
            raise Refused(50035, "body")

    def _guilds(self, _):
        details = {"name": "Stand-in", "permissions": str(self.permissions)}
        return [{"id": guild, **details} for guild in self._guild_ids]

    def _guild_alone(self, call):
        if call["guild"] not in self._guild_ids:
            raise Refused(10004)
        gateway_only = ("members", "channels", "threads", "member_count", "unavailable")
        return {k: v for k, v in self._guild(call["guild"]).items() if k not in gateway_only}

    def _known_user(self, call):
        if not call["user"].startswith("6"):
            raise Refused(10013)
        return self._user(call["user"])

    def _present_member(self, call):
        if call["user"] in self.departed:
            raise Refused(10007)
        return self._member(call["user"])

    def _session_limit(self, _):
        limit = {"total": 1000, "remaining": self.sessions_left, "max_concurrency": 1}
        limit["reset_after"] = self.sessions_reset_ms
        return {"url": self.gateway_url, "shards": 1, "session_start_limit": limit}

    def _application(self, _):
        return {
            "id": self.BOT,
            "name": "citedesk",
            "description": "",
            "icon": None,
            "bot_public": self.is_public,
            "bot_require_code_grant": False,
            "owner": self._user("1"),
            "verify_key": "",
            "flags": CONTENT_INTENT_FLAG if self.content_intent_allowed else 0,
            "interactions_endpoint_url": self.interactions_endpoint_url,
        }

    def _register(self, call):
        self._refuse_any(p for command in call["body"] for p in rules.command_problems(command))
        self.commands = call["body"]
        return []

    def _existing(self, call):
        if call["channel"] in self.hidden_channels:
            raise Refused(50001)
        if not (channel := self._channel(call["channel"])):
            raise Refused(10003)
        return channel

    def _found(self, channel, message):
        said = self.messages.get(str(message))
        return said if said and not said.deleted and said.raw["channel_id"] == channel else None

    def _message(self, call):
        if not (said := self._found(self._existing(call)["id"], call["message"])):
            raise Refused(10008)
        return said

    def _change_thread(self, call):
        if (tags := call["body"].pop("applied_tags", None)) is not None:
            if not self.permissions & MANAGE_THREADS:
                raise Refused(50013)
            self._refuse_any(["over 5 tags"] if len(tags) > 5 else [])
            self.threads[call["channel"]]["applied_tags"] = tags
        self._existing(call)["thread_metadata"].update(call["body"])
        return self._existing(call)

    def _refuse_download(self, authorization):
        if authorization:
            self.violations.append("a token sent to the file host")

    def _typing(self, call):
        self.indicators.append((self._existing(call).get("parent_id", call["channel"]), "typing"))

    def _history(self, call):
        where, parent = call["channel"], self._existing(call).get("parent_id")
        there = self.lying_in(parent, where) if parent else self.lying_in(where)
        after, before = int(call.get("after", 0)), int(call.get("before", 2**64))
        found = sorted(said.id for said in there if after < int(said.id) < before)
        limit = min(int(call["limit"]), 100)
        page = found[:limit] if "after" in call else found[-limit:]
        return [self._as_seen(self.messages[message].raw) for message in reversed(page)]

    def _active_threads(self, call):
        return {"threads": self._guild(call["guild"])["threads"], "members": []}

    def _archived(self, call):
        def archived_at(thread):
            return thread["thread_metadata"]["archive_timestamp"]

        found = [
            thread
            for thread in sorted(self.threads.values(), key=archived_at, reverse=True)
            if thread["parent_id"] == self._existing(call)["id"]
            and thread["type"] != PRIVATE_THREAD
            if thread["thread_metadata"]["archived"]
            and archived_at(thread) < call.get("before", "9")
        ]
        limit = min(int(call["limit"]), self.page_size)
        return {"threads": found[:limit], "members": [], "has_more": len(found) > limit}

    def _written(self, said, body):
        self._refuse_any(rules.problems(body))
        said.raw |= {"content": body["content"].strip()}
        said.raw |= {"components": body["components"] or []} if "components" in body else {}
        said.text, said.pings = said.raw["content"], rules.pings(body)
        said.buttons = rules.buttons(said.raw)
        return said

    def _post(self, call):
        channel, body = self._existing(call), call["body"]
        if body.get("enforce_nonce") and body["nonce"] in self.nonces:
            return self.nonces[body["nonce"]].raw
        if "parent_id" in channel:
            self._reopen(channel)
        if not body.get("flags", 0) & NO_PREVIEWS:
            self.violations.append("a post that allows link previews")
        files = body.get("files", {})
        if files and not self.permissions & ATTACH_FILES:
            raise Refused(50013)
        if any(len(data) > self.largest_file for data in files.values()):
            raise Refused(40005)
        post = self._written(self._new_message(call["channel"], self.BOT, ""), body)
        post.files = files
        if reference := body.get("message_reference"):
            if not self._found(call["channel"], reference["message_id"]):
                raise Refused(50035, "message_reference")
            post.raw |= {"type": 19, "message_reference": reference}
        self.nonces[body.get("nonce")] = self._store(post)
        self._later(self.dispatch("MESSAGE_CREATE", self._on_gateway(post)))
        return post.raw

    def _reopen(self, thread):
        if thread["thread_metadata"].get("locked"):
            raise Refused(160005)
        if thread["parent_id"] == self.FORUM and thread["id"] not in self.messages:
            raise Refused(40058)
        thread["thread_metadata"]["archived"] = False

    def _update(self, call):
        if self._existing(call).get("thread_metadata", {}).get("archived"):
            raise Refused(50083)
        post = self._written(self._message(call), call["body"])
        post.edits += 1
        return post.raw

    def _remove(self, call):
        self._message(call).deleted = True

    def _start_thread(self, call):
        channel, name = self._existing(call), call["body"]["name"]
        if channel["type"] != TEXT:
            raise Refused(50024)
        if self._message(call).id in self.threads:
            raise Refused(160004)
        self._refuse_any([] if 1 <= units(name.strip()) <= 100 else ["a thread's name"])
        thread = self._new_thread(call["message"], call["channel"], name)
        self._later(self.dispatch("THREAD_CREATE", thread | {"newly_created": True}))
        return thread

    def _callback(self, call):
        interaction, body = self.interactions[call["id"]], call["body"]
        if interaction.ack_seconds is not None:
            raise Refused(40060)
        interaction.ack_seconds = time.monotonic() - interaction.sent_at
        if body["type"] == FORM:
            self._refuse_any(rules.form_problems(body["data"]))
            interaction.form = body["data"]
        elif body["type"] == DEFERRED_REPLY:
            self._refuse_any([] if body["data"]["flags"] & EPHEMERAL else ["a public deferral"])
            self.thinking.add(interaction)
        return {"interaction": {"id": interaction.id, "type": 2}}

    def _living(self, call):
        interaction = self.interactions[call["token"]]
        if interaction.expired or interaction.ack_seconds is None:
            raise Refused(10015)
        self.thinking.discard(interaction)
        return interaction

    def _follow_up(self, call):
        interaction, body = self._living(call), call["body"]
        self._refuse_any([] if body.get("flags", 0) & EPHEMERAL else ["a public follow-up"])
        said = self._written(self._new_message(interaction.channel, self.BOT, ""), body)
        interaction.private.append(said)
        return said.raw

    def _dismiss(self, call):
        self._living(call)
