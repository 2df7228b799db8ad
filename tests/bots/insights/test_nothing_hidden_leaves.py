"""Seeded days in the life of a bot, over the real index, graph, ledger, desk and insights.

In each round posts pile up behind an outage or a pause, the world changes, and they are let go.
Marked words must reach no reader who may not see them, and lie in no file once forgotten.
"""

import asyncio
import random
from collections import Counter

import pytest

from bots.contract import Place
from citedesk.settings import load_settings
from citedesk.wiring.sync import build_syncer
from tests.bots.desk.office import until
from tests.disk import files_holding

PAGES = {
    ("docs", "refunds.md"): (
        "How many days does a refund take?",
        "A refund takes 30 days",
    ),
    ("docs", "wrap.md"): ("How much does gift wrapping cost?", "Gift wrapping costs $3"),
    ("wiki", "margins.md"): ("What is the margin on kettles?", "The margin on kettles is 42%"),
}
MARKS = {page: f"zq{page[1][:4]}mark" for page in PAGES}
FILLER = {f"colour{n}.md": f"# Colour {n}\n\nPaint number {n} dries overnight.\n" for n in range(6)}
CHANNELS = ("CHELP", "CTEAM", "CSTAFF")
MODES = ("mention", "auto", "shadow", "off")


def text_of(page, *, draft=False):
    mark = MARKS[page]
    return "---\ndraft: true\n---\n" * draft + f"# Note {mark}\n\n{PAGES[page][1]} ({mark}).\n"


class World:
    """Acts on the bot, and keeps its own account of who may see what."""

    def __init__(self, shop, cli, seed):
        self.shop, self.office, self._cli = shop, shop.office, cli
        self.random = random.Random(seed)
        self.withdrawn, self.is_internal, self.forgotten = set(), False, set()
        self.readers, self.modes = {"CTEAM"}, dict.fromkeys(CHANNELS, "mention")
        self.people, self.backup = [], None
        self.leaks, self.seen = [], Counter()
        self.office.platform.on_shown = self.read

    def read(self, place, post, *, is_private=False):
        channel, text = place.channel_id, repr(post)
        hidden = {MARKS[page] for page in self.withdrawn}
        if self.is_internal and channel not in self.readers:
            hidden |= {mark for (source, _), mark in MARKS.items() if source == "wiki"}
        hidden |= {words_of(person) for person in self.forgotten}
        self.leaks += [(mark, channel, post.text) for mark in hidden if mark in text]
        if not is_private and self.modes[channel] in ("off", "shadow"):
            self.leaks.append((self.modes[channel], channel, post.text))
        self.seen.update(mark for mark in MARKS.values() if mark in text)

    async def cli(self, *arguments):
        return await asyncio.to_thread(self._cli, *map(str, arguments))

    async def start(self):
        modes = [f"channels.{name}.mode = '{mode}'" for name, mode in self.modes.items()]
        lists = [f"channels.{name}.internal_sources = ['wiki']" for name in self.readers]
        await self.shop.start("\n".join(modes + lists), {"first_retry": 0.3, "longest_retry": 0.3})

    async def sync(self, source, pages, *, held=False, **options):
        def run():
            folder = self.shop.folder / source
            folder.mkdir(exist_ok=True)
            for name, text in (pages | (FILLER if source == "docs" else {})).items():
                (folder / name).write_text(text)
            for name in FILLER if held else ():
                (folder / name).unlink()
            syncer = build_syncer(load_settings())
            return syncer.ingest([syncer.catalog.resolve(str(folder), **options)], force=not held)

        assert (await asyncio.to_thread(run)).status == ("held" if held else "ok")

    # What people do.

    async def talk(self):
        office = self.office
        for page in self.random.sample(list(PAGES), len(PAGES)):
            channel = self.random.choice(["CHELP", "CHELP", "CTEAM"])
            place = {"place": {"channel_id": channel}}
            await office.send(PAGES[page][0], user=self.newcomer(), **place)
        person = self.newcomer()
        thread = await office.send(f"Do you sell {words_of(person)} tents?", user=person)
        await office.send("I want to talk to a human", thread=thread, user=self.newcomer())
        await until(lambda: all(row.state != "queued" for row in office.rows()))
        await self.shop.run_jobs()
        await self.look_back()

    def newcomer(self):
        self.people.append(f"UP{len(self.people):03}X")
        return self.people[-1]

    async def look_back(self):
        office = self.office
        explained = [s for s in office.platform.sent if "why" in [b.action for b in s.post.buttons]]
        for sent in explained[-8:]:
            place = self.random.choice([sent.place, Place("slack", "CSTAFF")])
            why = await office.click(sent, "why", user="USTAFF", place=place)
            self.read(place, why, is_private=True)
        for post in await office.command("gaps"):
            self.read(Place("slack", "CHELP"), post, is_private=True)

    # What changes while their posts wait.

    async def withdraw(self, held=False):
        pages = [page for page in PAGES if page[0] == "docs"]
        page = self.random.choice([page for page in pages if page not in self.withdrawn] or pages)
        await self.sync("docs", {page[1]: text_of(page, draft=True)}, held=held)
        self.withdrawn.add(page)

    async def withdraw_in_a_held_sync(self):
        await self.withdraw(held=True)

    async def publish(self):
        for source in ("docs", "wiki"):
            pages = {page[1]: text_of(page) for page in PAGES if page[0] == source}
            await self.sync(source, pages, internal=False)

    async def turn_internal(self):
        await self.sync("wiki", {}, internal=True)
        self.is_internal = True

    async def roll_back(self):
        await self.cli("rollback")

    async def back_up(self):
        assert (await self.cli("backup", self.shop.folder / "backup.zip")).status == 0
        self.backup = set(self.forgotten)

    async def restore(self):
        self.forgotten &= self.backup  # An earlier backup still holds those forgotten since.
        assert (await self.cli("restore", self.shop.folder / "backup.zip")).status == 0

    async def change_channels(self):
        await self.shop.stop()
        self.modes |= {name: self.random.choice(MODES) for name in ("CHELP", "CTEAM")}
        self.readers = set(self.random.sample(["CTEAM", "CSTAFF"], 1))
        await self.start()

    async def open_channels(self):
        if set(self.modes.values()) != {"mention"}:
            await self.shop.stop()
            self.modes = dict.fromkeys(CHANNELS, "mention")
            await self.start()

    async def forget(self):
        person = self.people[-2]
        assert (await self.cli("forget", person)).status == 0
        self.forgotten.add(person)
        for word in (words_of(person), person):
            self.leaks += [(word, name) for name in files_holding(self.shop.folder / "data", word)]


def words_of(person):
    return f"zq{person.lower()}"


@pytest.mark.parametrize("reopen_ledger", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.full
async def test_marked_words_reach_no_reader_who_may_not_see_them(shop, cli, seed):
    world, office = World(shop, cli, seed), shop.office
    for path in (shop.folder / "docs").iterdir():
        path.unlink()
    await world.publish()
    await world.start()
    await world.talk()
    await office.settled()
    await world.back_up()
    hiding = [world.withdraw, world.withdraw_in_a_held_sync, world.turn_internal]
    undoing = [world.roll_back, world.restore, world.change_channels]
    for deck in (hiding, undoing):
        world.random.shuffle(deck)
    for hide, undo in zip(hiding, undoing, strict=True):
        await world.open_channels()
        office.platform.is_down = True
        await world.talk()
        if is_paused := world.random.random() < 0.5:
            await office.command("pause")
        await hide()
        for change in world.random.sample([undo, world.forget], 2):
            await change()
        if is_paused:
            await office.command("resume")
        await office.come_back()
        await shop.work()
        await world.look_back()
        await office.settled()
        assert world.leaks == []
    assert world.seen.keys() == set(MARKS.values())
