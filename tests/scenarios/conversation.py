"""Plays a written conversation on a platform's stand-in, and checks each turn's replies."""

from dataclasses import dataclass, field

from bots.ledger import cases, records
from tests.standins.chat import Upload

SILENCE = None


@dataclass
class Turn:
    """`who` is ann, bob or staff. "@bot" at the start mentions the bot, and "@bob" Bob.

    `reply` is what the one new post in the conversation holds, or one phrase for each post.
    """

    who: str
    text: str
    reply: str | list[str] | None = SILENCE
    lacks: str = ""
    offers_person: bool = False
    how: str = "thread"
    """thread, channel, forward or reply (of the last message, in the channel), shortcut, click."""
    file: Upload | None = None
    case: str = ""
    """Its state afterwards."""


@dataclass
class Conversation:
    name: str
    turns: list[Turn]
    mode: str = "mention"
    config: str = ""
    direct: bool = False
    drafts: list[str] = field(default_factory=list)
    """What a chat model writes, in order. Without any there is no model."""
    card: str = ""
    """What the one card in the staff channel holds. Without it, nobody is called."""
    never_stored: str = ""


class Stage:
    def __init__(self, chat, bot, conversation):
        self.chat, self.bot, self.conversation = chat, bot, conversation
        self.people = {"ann": chat.USER, "bob": chat.OTHER_USER, "staff": chat.STAFF}
        self.last = None

    @property
    def posts(self):
        return [post for post in self.chat.posts if post.channel != self.chat.STAFF_CHANNEL]

    async def play(self):
        for turn in self.conversation.turns:
            before = len(self.posts)
            await self._act(turn)
            await self.bot.settled()
            self._check(turn, self.posts[before:])
            if turn.case:
                assert await self.bot.ledger.fetch(self._state) == turn.case, turn
        answers = [post.text for post in self.posts if "helpful" in post.buttons]
        assert len(set(answers)) == len(answers), "An answer was repeated"
        cards = self.chat.posts_in(self.chat.STAFF_CHANNEL)
        assert len(cards) == bool(self.conversation.card)
        assert all(self.conversation.card in str(card.raw) + card.text for card in cards)
        assert not (
            self.conversation.never_stored and self.bot.stores(self.conversation.never_stored)
        )

    async def _act(self, turn):
        chat, user = self.chat, self.people[turn.who]
        if turn.how == "click":
            post = next(post for post in reversed(chat.posts) if turn.text in post.buttons)
            await chat.private(await chat.click(post, turn.text, user=user))
        elif turn.how == "shortcut":
            await chat.answer_this(self.last, user=user)
            await chat.reply(self.last)
        else:
            where = {
                "thread": {"thread": self.last},
                "channel": {},
                "forward": {"forward": self.last},
                "reply": {"reply_to": self.last},
            }[turn.how]
            self.last = await chat.say(
                turn.text.removeprefix("@bot").strip().replace("@bob", f"<@{chat.OTHER_USER}>"),
                mention=turn.text.startswith("@bot"),
                user=user,
                direct=self.conversation.direct,
                files=[turn.file] if turn.file else [],
                **where,
            )

    def _check(self, turn, posts):
        wanted = [turn.reply] if isinstance(turn.reply, str) else turn.reply or []
        texts = [post.text for post in posts]
        assert len(texts) == len(wanted), (turn, texts)
        for phrase, text in zip(wanted, texts, strict=True):
            assert phrase in text, (turn, text)
            assert not (turn.lacks and turn.lacks in text), (turn, text)
        if turn.offers_person:
            assert next(iter(posts[-1].buttons)) == "human", (turn, texts)

    def _state(self, db):
        [(key,)] = self.bot.rows("SELECT key FROM questions ORDER BY id DESC LIMIT 1")
        return cases.get(db, records.by_key(db, key).place).state
