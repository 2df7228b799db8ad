"""A small help center with the real index, graph, desk and insights, on an in-memory platform."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from sqlalchemy import select

from bots.contract import Approval, Message, Person, Place
from bots.insights.approved import ApprovedStore
from bots.insights.report.gather import gather
from bots.ledger import feedback, records
from bots.ledger.tables import Kind, State, metadata
from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.insights import build_plugin
from citedesk.wiring.ledger import open_ledger
from rag.exchange import Question, Reply
from tests.bots.desk.office import PEOPLE

PAGES = {
    "refunds.md": "# Refunds\n\nYou can request a refund within 30 days of delivery.\n",
    "shipping.md": "# Shipping\n\nStandard shipping costs $4 for each order.\n",
    "password.md": "# Password\n\nTo reset your password, click Forgot password at login.\n",
    "payment.md": "# Payment\n\nYou can pay for your order with Visa or Mastercard.\n",
    "orders.md": "# Your order\n\nYou can track your order on the Orders page of your account.\n",
}
REFUND = "Within how many days can I request a refund?"
SHIPPING = "How much does standard shipping cost?"
PASSWORD = "How do I reset my password?"
WRAP = "Do you offer gift wrapping?"
WRAP_PAGE = {"wrap.md": "# Gift wrapping\n\nWe offer gift wrapping for $3.\n"}
SHORTER_REFUNDS = {"refunds.md": PAGES["refunds.md"].replace("30", "14")}
ANSWER = "Hi Dana, we wrap any gift for $3. I wrote to dana@example.com; your password is Hx7!kq92"
TEAM = '[channels.CTEAM]\ninternal_sources = ["wiki"]\n'
IN_TEAM = {"place": {"channel_id": "CTEAM"}}


class Shop:
    def __init__(self, office, index_pages, folder):
        self.office, self.folder = office, folder
        self.index_pages = index_pages
        self._jobs = []
        self.index = index_pages(PAGES, base_url="https://help.example/")

    async def start(self, toml="", timings=None, **settings):
        """Each call adds a replica. Its jobs run only on `work`."""
        office = self.office
        self.settings = load_settings().model_copy(update=PEOPLE | settings)
        self.approved = approved = ApprovedStore(office.ledger, office.now)
        office.answerer = build_answerer(self.settings, self.index, approved)

        def plugin(host):
            built = build_plugin(self.settings, office.ledger, self.index, host, office.now)
            self._jobs += built.jobs
            return replace(built, jobs=())

        await office.start(toml, plugin=plugin, library=self.index, timings=timings)

    async def stop(self):
        await self.office.stop()
        self._jobs.clear()

    async def run_jobs(self):
        await asyncio.gather(*(job.run() for job in self._jobs))

    async def work(self):
        """Runs every replica's jobs at once, and waits for the posts."""
        await self.run_jobs()
        await self.office.settled()

    async def sync(self, pages, **options):
        await asyncio.to_thread(self.index_pages, pages, **options)
        await self.work()

    async def ask(self, text, outcome, **options):
        message = await self.office.say(text, **options)
        assert self.office.rows()[-1].outcome == outcome, self.office.texts(message)
        return message

    async def vote(self, message, action, **options):
        await self.office.click(self.office.replies(message)[0], action, **options)

    async def approve(self, text, question="", expires_in="", author="USTAFF", **options):
        said, private = self.office.message(text, user=author, mention=False, **options), []

        async def respond(post):
            private.append(post)

        await self.office.desk.approve(
            Approval(said, Person("USTAFF"), question, expires_in, respond)
        )
        return said, private[0]

    def report(self, **options):
        with self.office.ledger.read() as db:
            return gather(db, self.office.now(), **options)

    def cards(self, action):
        posts = self.office.staff_posts
        return [sent for sent in posts if any(b.action == action for b in sent.post.buttons)]

    @property
    def told_staff(self):
        return "\n".join(sent.post.text for sent in self.office.staff_posts)

    def stores(self, text):
        with self.office.ledger.read() as db:
            return any(text in str(db.execute(select(t)).all()) for t in metadata.sorted_tables)


async def asked(shop, text, **options):
    [sent] = shop.office.replies(await shop.office.say(text, **options))
    return sent


async def press(shop, sent, action, user="USTAFF"):
    return replace(sent, post=await shop.office.click(sent, action, user=user))


async def retract(shop, question, **options):
    why = await press(shop, await asked(shop, question, **options), "why")
    return await press(shop, why, "retract")


async def answered_by_staff(shop, text=ANSWER, question=WRAP, **options):
    office = shop.office
    thread = await office.say(question, user="UDANA", **options)
    said = await office.say(text, user="USTAFF", mention=False, thread=thread, **options)
    await shop.work()
    assert not shop.cards("approve_pair")
    await office.say("Thanks, that worked!", user="UDANA", mention=False, thread=thread, **options)
    return thread, said


def record(*texts, unanswered=False, helpful=None, internal_sources=(), days_ago=0):
    """Answers each from the live index and stores it, as a bot that has since stopped would."""
    settings, now = load_settings(), datetime.now(UTC) - timedelta(days=days_ago)
    answerer = build_answerer(settings)
    with open_ledger(settings) as ledger:
        for text in texts:
            reply, id_ = asyncio.run(answerer.answer(Question(text))), uuid4().hex
            if unanswered:
                reply = Reply("document", "not_found", "A notice.", generation=reply.generation)
            link = f"https://chat.test/{id_}"
            message = Message(Place("slack", "C1", id_), id_, Person(id_), text, now, link=link)
            with ledger.write() as db:
                stored = records.add(db, message, Kind.DIRECT)
                records.store_reply(db, stored.id, reply, now, internal_sources, state=State.POSTED)
                if helpful is not None:
                    feedback.vote(db, stored.id, id_, helpful, now)
