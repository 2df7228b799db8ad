"""The report and draft articles, as files in chat."""

import pytest

from bots.contract import Basis, Person
from bots.insights.gaps.article import Material, write_article
from bots.ledger import pairs
from rag.run import Run
from tests.bots.insights.shop import IN_TEAM, REFUND, TEAM
from tests.bots.insights.test_gaps import store
from tests.standins.openai import CutShort, Status, prompt_of

MARGINS = {"margins.md": "# Kettle margins\n\nThe margin on kettles is 42 percent.\n"}
DIRECT = {"channel_id": "D1", "thread_id": "", "direct": True}
RENTAL = "Tents can be rented for $9 a day. Pick them up at the shop."


async def sent_file(office, line, channel_id, **options):
    [told] = await office.command(line, channel_id=channel_id, **options)
    assert "is in this channel" in told.text, told.text
    place, file = office.platform.files.pop()
    assert place.channel_id == channel_id
    return file.content.decode()


def staff_answer(office, thread, text):
    with office.ledger.write() as db:
        pairs.note_answer(db, office.message(text, user="USTAFF", thread=thread), ())


async def test_the_report_holds_only_what_its_channel_may_see(shop):
    office = shop.office
    await shop.start(TEAM)
    await shop.sync(MARGINS, source="wiki", internal=True)
    await shop.ask(REFUND, "answered")
    await shop.ask("What is the margin on kettles?", "answered", **IN_TEAM)
    store(shop, "Can I rent a yak?", place={"channel_id": "COTHER"})
    store(shop, "Is a zebra for sale?", place=DIRECT)
    store(shop, "Do walruses fit?", place={"thread_id": "made without a message"})
    words = {"30 days", "42 percent", "Kettle margins", "yak", "zebra", "walrus"}

    async def shown(channel):
        page = await sent_file(office, "report", channel)
        assert "<dt>Cases</dt><dd>5</dd>" in page
        return {word for word in words if word in page}

    assert await shown("CHELP") == {"30 days"}
    assert await shown("CTEAM") == {"42 percent", "Kettle margins"}
    assert await shown("CSTAFF") == {"30 days", "yak", "zebra", "walrus"}

    await shop.sync({"refunds.md": "---\ndraft: true\n---\n# Refunds\n\nNone."})
    assert await shown("CSTAFF") == {"yak", "zebra", "walrus"}

    assert "only admins" in (await office.command("report", user="USTAFF"))[0].text
    assert "number of days" in (await office.command("report soon"))[0].text
    assert office.platform.files == []


async def test_staffs_answers_become_a_draft_without_the_customers(shop):
    office = shop.office
    await shop.start()
    jane = Person("UJANE", name="Jane Okafor")
    asked = store(shop, "Hi, can I rent a tent? Write to jane@example.com", jane)
    staff_answer(office, asked, f"Hi Jane! {RENTAL} I sent Jane's to 12 Mill Lane.")
    staff_answer(office, store(shop, "can I rent a tent?", place=DIRECT), "The deposit is $50.")
    store(shop, "Is a zebra for sale?")
    [listed] = await office.command("draft", user="USTAFF")
    tents, zebra = shop.report().gaps
    assert f"draft {tents.short_id}" in listed.text and "zebra" not in listed.text

    draft = await sent_file(office, f"draft {tents.short_id}", "CSTAFF", user="USTAFF")
    assert draft.startswith("# Can I rent a tent?\n\nThe deposit is $50.") and RENTAL in draft
    in_public = await sent_file(office, f"draft {tents.short_id}", "CHELP", user="USTAFF")
    assert RENTAL in in_public and "deposit" not in in_public
    assert not [word for word in ("jane", "mill lane") if word in (draft + in_public).lower()]

    assert "No answer by staff" in (await office.command(f"draft {zebra.id}"))[0].text
    assert "No gap has" in (await office.command("draft %"))[0].text
    await office.command(f"draft {tents.id}", user="UANN")
    assert office.platform.files == []


@pytest.mark.parametrize(
    ("written", "is_kept"),
    [
        ("You can rent tents for $9 a day, and pick them up at the shop.", True),
        ("Tents can be rented for $12 a day.", False),
        ("Tents can be rented for $9 a day. Insurance against storms is always included.", False),
        ("Tents can be rented for $9 a day at [the shop](https://elsewhere.example).", False),
        (CutShort("Tents can be rented"), False),
        (Status(400), False),
    ],
)
async def test_a_models_article_stands_only_if_the_answers_bear_it_out(
    openai_server, written, is_kept
):
    openai_server.script(written)
    material = Material("Can I rent a tent?", [RENTAL], Basis())
    draft = await write_article(material, openai_server.chat_model(), Run())
    assert draft.markdown == f"# Can I rent a tent?\n\n{written if is_kept else RENTAL}\n"
    assert RENTAL in prompt_of(openai_server.requests[0])
