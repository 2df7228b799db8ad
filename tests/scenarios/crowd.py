"""Many people, each with one question, and an audit of what they were shown."""

from collections import defaultdict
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

    async def ask(self, text):
        """The next person asks, on the next platform and in the next channel."""
        number, turn = divmod(len(self.asked), len(self.chats))
        chat = self.chats[turn]
        where = {"user": chat.user(number), "channel": chat.channel(number % self._channels)}
        question = await chat.say(text, deliver=False, **where)
        self.asked.append(question)
        await chat.deliver(question)
        return question

    async def repeat(self, question):
        """Its events come once more."""
        await self.chats[self.asked.index(question) % len(self.chats)].deliver(question)

    def replies(self):
        """For each question, the posts in its thread."""
        threads = defaultdict(list)
        for post in self._posts():
            threads[post.channel, post.thread].append(post)
        return {question: threads[question.channel, question.id] for question in self.asked}

    def waiting(self):
        return [question for question, posts in self.replies().items() if not posts]

    async def answers(self, questions):
        """Waits for the first post under each of these, and returns their texts."""
        await until(lambda: set(questions).isdisjoint(self.waiting()), "replies to the crowd")
        replies = self.replies()
        return [replies[question][0].text for question in questions]

    def audit(self):
        replies = self.replies()
        placed = {post for posts in replies.values() for post in posts}
        staff = {chat.STAFF_CHANNEL for chat in self.chats}
        return Audit(
            lost=self.waiting(),
            doubled=[question for question, posts in replies.items() if _is_doubled(posts)],
            stray=[p for p in self._posts() if p not in placed and p.channel not in staff],
        )

    def _posts(self):
        posts = (post for chat in self.chats for post in chat.posts)
        return [post for post in posts if not post.text.startswith(self._ignoring)]


def _is_doubled(posts):
    has_copy = len({post.text for post in posts}) < len(posts)
    return has_copy or sum(bool(post.buttons) for post in posts) > 1
