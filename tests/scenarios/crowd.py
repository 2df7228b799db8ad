"""Many people, each with one question, and an audit of what they were shown."""

from dataclasses import dataclass

from tests.standins.chat import until


@dataclass
class Audit:
    lost: list
    """Questions without any reply."""
    doubled: list
    """Questions with one text twice, or with two endings: only a reply's last part has buttons."""
    stray: list
    """Posts that lie neither under a question nor in the staff channel."""


class Crowd:
    def __init__(self, *chats, channels=100, ignoring=()):
        """Posts that start with a text in `ignoring` are not replies."""
        self.chats, self.asked = chats, []
        self._channels, self._ignoring = channels, tuple(ignoring)
        self._chat_of, self._waiting = {}, []

    async def ask(self, text):
        """The next person asks, on the next platform and in the next channel."""
        number, turn = divmod(len(self.asked), len(self.chats))
        chat = self.chats[turn]
        where = {"user": chat.user(number), "channel": chat.channel(number % self._channels)}
        question = await chat.say(text, deliver=False, **where)
        self.asked.append(question)
        self._waiting.append(question)
        self._chat_of[question] = chat
        await chat.deliver(question)
        return question

    async def repeat(self, question):
        """Its events come once more."""
        await self._chat_of[question].deliver(question)

    def replies(self):
        """For each question, the posts in its thread."""
        return {question: self._under(question) for question in self.asked}

    def waiting(self):
        """Those that have had no reply yet."""
        self._waiting = [question for question in self._waiting if not self._under(question)]
        return list(self._waiting)

    async def answers(self, questions):
        """Waits for the first post under each of these, and returns their texts."""
        await until(lambda: set(questions).isdisjoint(self.waiting()), "replies to the crowd")
        return [self._under(question)[0].text for question in questions]

    def audit(self):
        replies = self.replies()
        placed = {post for posts in replies.values() for post in posts}
        staff = {chat.STAFF_CHANNEL for chat in self.chats}
        return Audit(
            lost=[question for question, posts in replies.items() if not posts],
            doubled=[question for question, posts in replies.items() if _is_doubled(posts)],
            stray=[p for p in self._posts() if p not in placed and p.channel not in staff],
        )

    def _under(self, question):
        chat = self._chat_of[question]
        there = chat.lying_in(question.channel, question.id)
        return [p for p in there if p.user == chat.BOT and not p.text.startswith(self._ignoring)]

    def _posts(self):
        posts = (post for chat in self.chats for post in chat.posts)
        return [post for post in posts if not post.text.startswith(self._ignoring)]


def _is_doubled(posts):
    has_copy = len({post.text for post in posts}) < len(posts)
    return has_copy or sum(bool(post.buttons) for post in posts) > 1
