"""Has a release write its stored data, for test_releases.py to open with later code.

    cd CHECKOUT_OF_THE_RELEASE
    PYTHONPATH=. python tests/upgrade/write_release.py REPOSITORY/tests/upgrade/releases/COMMIT

Every folder under releases/ is tested, and none is ever written again. For a release that lacks
this script, give the path of this copy.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import asdict
from pathlib import Path

from bots.desk.contract import DeliveryError
from bots.ledger import records
from bots.ledger.tables import Kind, State, outbox
from citedesk.cli import QUIET_LIBRARIES
from citedesk.settings import load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.ledger import open_ledger
from rag.exchange import Reply
from tests.bots.desk.office import Office, until
from tests.bots.insights.shop import PASSWORD, REFUND, SHIPPING, SHORTER_REFUNDS, WRAP, Shop
from tests.standins.servers import ChromaServer, PostgresServer

WORK = Path("/tmp/citedesk-release")
"""The sources' location is stored, so it must say nothing about who ran this."""


def citedesk(*arguments):
    subprocess.run([sys.executable, "-m", "citedesk", *map(str, arguments)], check=True)


def index_pages(pages, base_url=""):
    for name, text in pages.items():
        (WORK / "docs" / name).write_text(text)
    citedesk("ingest", WORK / "docs", "--force", *["--base-url", base_url] * bool(base_url))
    return open_index(load_settings())


async def a_day(target):
    ledgers = []

    def reopen():
        ledgers.append(open_ledger(load_settings()))
        return ledgers[-1]

    office = Office(reopen, WORK / "citedesk.toml")
    shop = Shop(office, index_pages, WORK)
    await shop.start()
    await shop.vote(await shop.ask(REFUND, "answered"), "helpful")
    await shop.vote(await shop.ask(SHIPPING, "answered", user="UBOB"), "human", user="UBOB")
    await shop.ask(WRAP, "not_found", user="UCAT")
    await shop.approve("Our shop in Busan opens at 10:00.", "When does the Busan shop open?")
    with office.ledger.write() as db:
        asked = records.add(db, office.message("Who won the cup?"), Kind.DIRECT)
        off_topic = {"off_topic": True} if hasattr(Reply, "off_topic") else {}
        reply = Reply("web", "answered", "Nobody yet.", log=("route: scope",), **off_topic)
        records.store_reply(db, asked.id, reply, office.now(), state=State.POSTED)
    await shop.work()
    await shop.sync(SHORTER_REFUNDS)
    office.platform.faults = [DeliveryError("The platform is down.", "retry")] * 10_000
    await office.send(PASSWORD, user="UDAN")
    await until(lambda: any(row.attempts for row in office.rows(outbox)))
    await office.stop()
    for ledger in ledgers:
        ledger.close()
    buttons = [
        {"place": asdict(sent.place), "action": button.action, "value": button.value}
        for sent in office.platform.sent
        for button in sent.post.buttons
    ]
    chat = {"stopped_at": office.now().isoformat(), "buttons": buttons}
    (target / "chat.json").write_text(json.dumps(chat, indent=1) + "\n")
    citedesk("backup", target / "backup.zip")


def write(target, **settings):
    shutil.rmtree(WORK / "data", ignore_errors=True)
    target.mkdir(parents=True)
    os.environ.update(settings, CITEDESK_DATA_DIR=str(WORK / "data"))
    asyncio.run(a_day(target))


def pack(path, **folders):
    def impersonal(member):
        if "readers" not in Path(member.name).parts:
            return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
        return None

    with tarfile.open(path, "w:xz") as archive:
        for name, folder in folders.items():
            archive.add(folder, name, filter=impersonal)


def main(target):
    os.environ.update(QUIET_LIBRARIES)
    (WORK / "docs").mkdir(parents=True)
    try:
        write(target / "embedded")
        pack(target / "embedded" / "stored.tar.xz", data=WORK / "data")
        with PostgresServer() as postgres, ChromaServer() as chroma:
            url = postgres.url
            write(target / "servers", CITEDESK_DATABASE_URL=url, CITEDESK_CHROMA_URL=chroma.url)
            chroma.stop()
            (chroma.folder / "log").unlink()
            dump = WORK / "postgres.sql"
            subprocess.run(["pg_dump", "--no-owner", "--file", dump, url], check=True)
            stored = {"postgres.sql": dump, "chroma": chroma.folder}
            pack(target / "servers" / "stored.tar.xz", **stored)
    finally:
        shutil.rmtree(WORK)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
