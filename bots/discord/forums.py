"""Tags a forum post as solved."""

from typing import cast

import discord

from bots.contract import DeliveryError, Place
from bots.discord.api import DiscordError, translated

MOST_TAGS = 5
_SOLVED = ("solved", "resolved", "answered", "해결", "해결됨", "해결완료", "답변완료")
_UNSOLVED = ("unsolved", "unresolved", "unanswered", "미해결")


async def mark_solved(client: discord.Client, place: Place) -> None:
    forum = client.get_channel(int(place.channel_id))
    if not (isinstance(forum, discord.ForumChannel) and (solved := _tags(forum, _SOLVED))):
        return
    try:
        with translated():
            post = await client.http.get_channel(place.thread_id)
            applied = [int(tag) for tag in cast(list[str], post.get("applied_tags") or [])]
            if solved[0] not in applied:
                kept = [tag for tag in applied if tag not in _tags(forum, _UNSOLVED)]
                tags = [str(tag) for tag in [*kept, solved[0]][:MOST_TAGS]]
                await client.http.edit_channel(place.thread_id, applied_tags=tags, archived=False)
    except DiscordError as error:
        if error.status != 403:
            raise
        fix = f"To tag solved posts, grant the bot Manage Threads in #{forum.name}."
        raise DeliveryError(fix, "final") from None


def _tags(forum: discord.ForumChannel, names: tuple[str, ...]) -> list[int]:
    """In the order of the names. A tag's emoji, spaces and case don't count."""
    ids = {"".join(filter(str.isalpha, t.name)).casefold(): t.id for t in forum.available_tags}
    return [ids[name] for name in names if name in ids]
