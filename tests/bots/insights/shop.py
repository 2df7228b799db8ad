"""A small help center with the real index, graph, desk and insights, on an in-memory platform."""

import asyncio
from dataclasses import replace

from sqlalchemy import select

from bots.desk.contract import Approval, Person
from bots.insights.approved import ApprovedStore
from bots.insights.report.gather import gather
from bots.ledger.tables import metadata
from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.insights import build_plugin
from tests.bots.desk.office import PEOPLE

PAGES = {
    "refunds.md": "# Refunds\n\nYou can request a refund within 30 days of delivery.\n",
    "shipping.md": "# Shipping\n\nStandard shipping costs $4 for each order.\n",
    "password.md": "# Password\n\nTo reset your password, click Forgot password on the login page.\n",
    "payment.md": "# Payment\n\nYou can pay for your order with Visa or Mastercard.\n",
    "orders.md": "# Your order\n\nYou can track your order on the Orders page of your account.\n",
}
REFUND = "Within how many days can I request a refund?"
SHIPPING = "How much does standard shipping cost?"
PASSWORD = "How do I reset my password?"
WRAP = "How much does gift wrapping for my order cost?"
WRAP_PAGE = {"wrap.md": "# Gift wrapping\n\nGift wrapping costs $3 for each order.\n"}
SHORTER_REFUNDS = {"refunds.md": PAGES["refunds.md"].replace("30", "14")}
TEAM = '[channels.CTEAM]\ninternal_sources = ["wiki"]\n'
IN_TEAM = {"place": {"channel_id": "CTEAM"}}


class Shop:
    def __init__(self, office, index_pages, folder):
        self.office, self.folder = office, folder
        self.index_pages = index_pages
        self._jobs = []
        self.index = index_pages(PAGES, base_url="https://help.example/")

    async def start(self, toml="", **settings):
        """Each call adds a replica. Its jobs run only on `work`."""
        office = self.office
        self.settings = load_settings().model_copy(update=PEOPLE | settings)
        self.approved = approved = ApprovedStore(office.ledger, office.now)
        office.answerer = build_answerer(self.settings, self.index, approved)

        def plugin(host):
            built = build_plugin(self.settings, office.ledger, self.index, host, office.now)
            self._jobs += built.jobs
            return replace(built, jobs=())

        await office.start(toml, plugin=plugin)

    async def work(self):
        """Runs every replica's jobs at once, and waits for the posts."""
        await asyncio.gather(*(job.run() for job in self._jobs))
        await self.office.desk.idle()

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
