"""The stand-in's servers, channels and messages, as Discord describes them."""

import base64
import time

from tests.standins.chat import Said
from tests.standins.discord.gateway import MESSAGE_CONTENT, Gateway
from tests.standins.discord.rules import MENTION

EPOCH_MS = 1420070400000
NOW = "2026-01-01T00:00:00+00:00"
TEXT, DIRECT, VOICE, THREAD, FORUM = 0, 1, 2, 11, 15
OBFUSCATED = 1 << 17
MOST_CHANNELS = 100
MOST_ACTIVE_THREADS = 1000
"""Discord archives a server's threads early as it nears its cap."""
VIEW_CHANNEL = str(1 << 10)


class World(Gateway):
    BOT, BOT_ROLE, GROUP = "900000000000000001", "900000000000000002", "900000000000000003"
    SERVER, OTHER_SERVER = "800000000000000001", "800000000000000002"
    CHANNEL, OTHER_CHANNEL = "700000000000000001", "700000000000000002"
    STAFF_CHANNEL, FORUM = "700000000000000003", "700000000000000004"
    FOREIGN_CHANNEL = "700000000000000005"
    """In OTHER_SERVER."""
    PRIVATE_CHANNEL = "700000000000000006"

    def __init__(self):
        super().__init__()
        self.token = base64.b64encode(self.BOT.encode()).decode().rstrip("=") + ".standin.token"
        self.permissions = 309237763072
        self.roles = {}
        """The role ids of each user who has any."""
        self.group_is_mentionable = True
        self.hidden_channels = {}
        """The type of each channel in SERVER that the bot cannot view."""
        self.denied = {}
        """The permissions that a channel takes from everyone."""
        self.threads = {}
        self.forum_tags = []
        self._guild_ids = (self.SERVER, self.OTHER_SERVER)
        self._last_id = 0
        self._last_message = {}
        numbered = map(self.channel, range(MOST_CHANNELS))
        texts = [self.CHANNEL, self.OTHER_CHANNEL, self.STAFF_CHANNEL, self.FOREIGN_CHANNEL]
        texts.append(self.PRIVATE_CHANNEL)
        self._channel_types = dict.fromkeys([*texts, *numbered], TEXT) | {self.FORUM: FORUM}

    def user(self, number):
        return str(610000000000000000 + number)

    def channel(self, number):
        return str(710000000000000000 + number)

    def is_direct(self, channel):
        return self._channel_types.get(channel) == DIRECT

    def _new_id(self, age=0.0):
        self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - EPOCH_MS) << 22)
        return str(self._last_id - (int(age * 1000) << 22))

    def _user(self, user, bot=False):
        names = {"username": f"user{user[-3:]}", "discriminator": "0", "avatar": None}
        return {"id": user, "bot": bot or user == self.BOT, **names}

    def _member(self, user):
        roles = [self.BOT_ROLE] if user == self.BOT else self.roles.get(user, [])
        return {"user": self._user(user), "roles": roles, "flags": 0, "joined_at": NOW}

    def _guild_of(self, channel):
        if self.is_direct(channel):
            return {}
        return {"guild_id": self.OTHER_SERVER if channel == self.FOREIGN_CHANNEL else self.SERVER}

    def _channel(self, channel):
        """None if there is no such channel or thread."""
        last = {"last_message_id": self._last_message.get(channel, "1")}
        if channel in self.threads:
            return self.threads[channel] | last
        if channel not in self._channel_types:
            return None
        kind = {"type": self._channel_types[channel], "name": f"channel-{channel[-3:]}"}
        if channel == self.FORUM:
            plain = {"moderated": False, "emoji_id": None, "emoji_name": None}
            tags = enumerate(self.forum_tags, 1)
            kind["available_tags"] = [{"id": str(n), "name": name, **plain} for n, name in tags]
        if channel == self.PRIVATE_CHANNEL:
            denied = {"id": self.SERVER, "type": 0, "allow": "0", "deny": VIEW_CHANNEL}
            allowed = {"id": self.BOT_ROLE, "type": 0, "allow": VIEW_CHANNEL, "deny": "0"}
            kind["permission_overwrites"] = [denied, allowed]
        if bits := self.denied.get(channel):
            denied = {"id": self.SERVER, "type": 0, "allow": "0", "deny": str(bits)}
            kind["permission_overwrites"] = [denied]
        return {"id": channel, "position": 0, **kind, **last, **self._guild_of(channel)}

    def obfuscated(self, channel):
        """Discord promises only the id, type, position and parent: the rest is null or absent."""
        denied = {"id": self.SERVER, "type": 0, "allow": "0", "deny": VIEW_CHANNEL}
        return dict.fromkeys(["parent_id", "topic", "last_message_id", "available_tags"]) | {
            "id": channel,
            "guild_id": self.SERVER,
            "type": self.hidden_channels[channel],
            "position": 0,
            "name": "___hidden___",
            "flags": OBFUSCATED,
            "permission_overwrites": [denied],
        }

    def _guild(self, guild):
        everyone = {"id": guild, "name": "@everyone", "permissions": str(self.permissions)}
        own = {"id": self.BOT_ROLE, "name": "citedesk", "tags": {"bot_id": self.BOT}}
        channels, threads = (
            [each for each in map(self._channel, ids) if each.get("guild_id") == guild]
            for ids in (self._channel_types, self.threads)
        )
        roles = [everyone, own]
        if guild == self.SERVER:
            channels = [each for each in channels if each["id"] not in self.hidden_channels]
            channels += map(self.obfuscated, self.hidden_channels)
            mentionable = self.group_is_mentionable
            roles.append({"id": self.GROUP, "name": "support", "mentionable": mentionable})
        return {
            "id": guild,
            "name": "Stand-in",
            "unavailable": False,
            "owner_id": "1",
            "member_count": 1,
            "roles": roles,
            "members": [self._member(self.BOT)],
            "channels": channels,
            "threads": [t for t in threads if not t["thread_metadata"]["archived"]][
                -MOST_ACTIVE_THREADS:
            ],
        }

    def _new_thread(self, thread, parent, name):
        metadata = {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": NOW}
        self.threads[thread] = {
            "id": thread,
            "type": THREAD,
            "parent_id": parent,
            "owner_id": self.BOT,
            "name": name,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": metadata,
            **self._guild_of(parent),
        }
        return self.threads[thread]

    def _new_message(self, where, user, content, *, bot=False, message_id=None):
        """`where` is a channel or a thread. The message is not yet stored."""
        thread = self.threads.get(where)
        raw = {
            "id": message_id or self._new_id(),
            "channel_id": where,
            "type": 0,
            "author": self._user(user, bot),
            "timestamp": NOW,
            "edited_timestamp": None,
            "tts": False,
            "pinned": False,
            "attachments": [],
            "embeds": [],
            **self._content(content),
        }
        channel = thread["parent_id"] if thread else where
        return Said(raw["id"], channel, content, user, where if thread else "", raw)

    def _content(self, content):
        mentions = MENTION.findall(content)
        return {
            "content": content,
            "mention_everyone": "@everyone" in content,
            "mentions": [self._user(target) for mark, target in mentions if mark != "&"],
            "mention_roles": [target for mark, target in mentions if mark == "&"],
        }

    def _store(self, said):
        super()._store(said)
        where = said.raw["channel_id"]
        self._last_message[where] = max(said.id, self._last_message.get(where, ""))
        return said

    def _on_gateway(self, said):
        guild = self._guild_of(said.channel)
        return said.raw | guild | ({"member": self._member(said.user)} if guild else {})

    def _as_seen(self, raw, reads_content=None):
        """Without the intent, only what concerns the bot has content."""
        if reads_content is None:
            reads_content = bool((self.intents or 0) & MESSAGE_CONTENT)
        if replied_to := raw.get("referenced_message"):
            raw = raw | {"referenced_message": self._as_seen(replied_to, reads_content)}
        people = [raw.get("author", {}), *raw.get("mentions", ())]
        concerns_bot = any(person.get("id") == self.BOT for person in people)
        if reads_content or concerns_bot or self.is_direct(raw.get("channel_id")):
            return raw
        blank = {"content": "", "attachments": []}
        copies = [{"message": s["message"] | blank} for s in raw.get("message_snapshots", ())]
        return raw | blank | {"message_snapshots": copies}
