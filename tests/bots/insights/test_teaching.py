import json
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import event

from bots.contract import (
    APPROVE_ACTION,
    REPLY_ACTION,
    Approval,
    Click,
    FormDraft,
    FormRequest,
    Person,
)
from bots.desk.handoff_cards import RESOLVE
from bots.insights.approved import list_approved
from bots.ledger import erasure, pairs, transfer
from bots.ledger.backups import open_backup, write_backup
from citedesk.settings import load_settings
from citedesk.wiring.insights import build_review
from citedesk.wiring.ledger import open_ledger
from rag.exchange import Question
from tests.bots.insights.shop import (
    ANSWER,
    IN_TEAM,
    PASSWORD,
    REFUND,
    SHORTER_REFUNDS,
    TEAM,
    WRAP,
    answered_by_staff,
    asked,
    press,
    retract,
)

STAFF = Person("USTAFF")
REFUND_AGAIN = "how many days do i have to request a refund"
WRAP_AGAIN = "is gift wrapping available?"
CLEANED = "Hi, we wrap any gift for $3. I wrote to [email]; your password is [masked]"


def approved(shop):
    with shop.office.ledger.read() as db:
        return list_approved(db, shop.office.now())


async def test_a_retraction_holds_for_paraphrases_until_undone_or_the_passage_changes(shop):
    office = shop.office
    await shop.start()
    assert "30 days" in (await asked(shop, REFUND_AGAIN, user="UBOB")).post.text
    await retract(shop, REFUND)
    for wording in (REFUND, REFUND_AGAIN):
        reply = await office.answerer.answer(Question(wording))
        assert "refunds.md" not in (*reply.retrieved, *(one.doc_id for one in reply.related))
    assert "$4" in (await office.answerer.answer(Question("How much is shipping?"))).text
    [listed] = await office.command("lessons", user="USTAFF")
    assert "#1 [Within how many days" in listed.text and "does not get [Refunds]" in listed.text
    assert "No lesson" in (await office.command("lessons undo 1 7"))[0].text
    await office.command("lessons undo 1")
    await retract(shop, REFUND_AGAIN, user="UCAROL")
    await shop.sync(SHORTER_REFUNDS)
    assert "14 days" in (await asked(shop, REFUND, user="UDAN")).post.text


async def test_a_retracted_passage_closes_no_gap(shop):
    await shop.start()
    await retract(shop, REFUND)
    review = build_review(shop.settings, shop.office.ledger, shop.index)
    assert "refunds.md" not in (await review.answerer().answer(Question(REFUND))).retrieved


async def test_only_staff_teach(shop):
    await shop.start()
    answer = await asked(shop, REFUND)
    await shop.office.click(answer, "unhelpful")
    await press(shop, await press(shop, answer, "why"), "retract", user="UANN")
    assert "Refunds" not in (await shop.office.command("lessons", user="UANN"))[0].text
    assert "30 days" in (await asked(shop, REFUND, user="UBOB")).post.text


async def test_a_picked_article_is_given_until_it_is_undone_or_its_asker_forgotten(shop):
    office = shop.office
    await shop.start()
    choice = await retract(shop, PASSWORD)
    assert "Password" not in choice.post.text
    title = choice.post.text.partition("1. [")[2].partition("]")[0]
    picked = await press(shop, choice, "pick_article")
    again = Question("how can i reset my password")
    assert [c.passage.title for c in (await office.answerer.answer(again)).citations] == [title]
    await press(shop, picked, "undo_lesson")
    assert not (await office.answerer.answer(again)).citations
    erasure.forget_person(office.ledger, "UANN")
    assert "Forgot password" in (await office.answerer.answer(again)).text


async def test_a_lesson_from_an_internal_channel_is_listed_only_there(shop):
    await shop.start(TEAM)
    await retract(shop, REFUND, **IN_TEAM)
    assert "refund" not in (await shop.office.command("lessons"))[0].text.lower()
    assert "refund" in (await shop.office.command("lessons", channel_id="CTEAM"))[0].text


async def test_a_question_costs_one_query(shop):
    await shop.start()
    await retract(shop, REFUND)
    await shop.approve("We wrap any gift for $3.", WRAP)
    await shop.stop()
    shop.approved.revision()
    queries = []
    with shop.office.ledger.read() as db:
        event.listen(db.engine, "before_cursor_execute", lambda *call: queries.append(call[2]))
    assert "$3" in (await shop.office.answerer.answer(Question(WRAP_AGAIN))).text
    assert sum("SELECT" in query for query in queries) == 1


async def test_the_form_shows_the_cleaned_text_and_takes_an_edit(shop):
    office = shop.office
    await shop.start()
    thread = await office.say(f"{WRAP} Write to dana@example.com", user="UDANA")
    said, _ = await shop.approve(ANSWER, thread=thread)
    draft = FormDraft(f"{WRAP} Write to [email]", CLEANED)
    assert await office.desk.form_draft(FormRequest(said.place, STAFF, said)) == draft
    assert [(one.question, one.text) for one in approved(shop)] == [(draft.question, CLEANED)]

    async def respond(post):
        assert "Approved" in post.text

    await office.desk.approve(Approval(said, STAFF, draft.question, "", respond, text="It is $4."))
    erasure.forget_person(office.ledger, "UDANA")
    assert [(one.question, one.text) for one in approved(shop)] == [("", "It is $4.")]


async def test_a_resolved_case_is_offered_once_and_used_only_when_approved(shop):
    await shop.start()
    await answered_by_staff(shop)
    await shop.work()
    await shop.work()
    [card] = shop.cards("approve_pair")
    assert "Dana" not in card.post.text and "private channel" in card.post.text
    assert not shop.stores("Hx7!kq92")
    assert "$3" not in (await asked(shop, WRAP_AGAIN)).post.text
    await press(shop, card, "approve_pair", user="UANN")
    assert not approved(shop)
    assert "in every channel" in (await press(shop, card, "approve_pair")).post.text
    assert "already" in (await press(shop, card, "approve_pair")).post.text
    assert "$3" in (await asked(shop, WRAP_AGAIN, user="UBOB")).post.text


async def test_what_changed_after_its_card_is_shown_again_and_can_be_edited(shop):
    office = shop.office
    await shop.start()
    _, said = await answered_by_staff(shop)
    await shop.work()
    [card] = shop.cards("approve_pair")
    await office.desk.edited(replace(said, text="We wrap any gift for $5."))
    assert "$5" in (await press(shop, card, "approve_pair")).post.text
    assert not approved(shop)
    key = card.post.buttons[1].value
    draft = await office.desk.form_draft(FormRequest(card.place, STAFF, value=key))
    assert draft == FormDraft(WRAP, "We wrap any gift for $5.")

    async def respond(post):
        assert "Approved" in post.text

    await office.desk.click(Click(card.place, STAFF, APPROVE_ACTION, key, respond, text="$6."))
    assert [(one.question, one.text) for one in approved(shop)] == [(WRAP, "$6.")]


async def test_a_reply_to_a_direct_message_is_offered_as_private(shop):
    office = shop.office
    await shop.start()
    notice = await asked(shop, WRAP, place={"channel_id": "DANN", "direct": True})
    await office.click(notice, "human")
    await shop.work()
    [call] = shop.cards(REPLY_ACTION)

    async def respond(post):
        assert post.text

    key = call.post.buttons[0].value
    await office.desk.click(Click(call.place, STAFF, REPLY_ACTION, key, respond, text=ANSWER))
    await office.desk.click(Click(call.place, STAFF, RESOLVE, key, respond))
    await shop.work()
    [card] = shop.cards("approve_pair")
    assert "This was private" in card.post.text and "$3" in card.post.text


async def test_talk_under_a_good_answer_is_not_kept(shop):
    await shop.start()
    await answered_by_staff(shop, question=REFUND)
    assert not shop.stores("wrap any gift")


async def test_a_pair_from_an_internal_channel_is_not_shown_to_the_staff_channel(shop):
    await shop.start(TEAM)
    await answered_by_staff(shop, **IN_TEAM)
    await shop.work()
    assert "cannot be shown here" in shop.told_staff and "wrap" not in shop.told_staff
    assert not (await shop.office.command("approved"))[0].buttons
    assert (await shop.office.command("approved", channel_id="CTEAM"))[0].buttons


async def test_past_threads_are_read_once_and_every_erasure_reaches_them(shop):
    office = shop.office
    await shop.start()

    def thread(question, answer, asker="UDANA", author="USTAFF", days_ago=0):
        opening = office.message(question, user=asker, mention=False)
        opening = replace(opening, sent_at=opening.sent_at - timedelta(days=days_ago))
        return [opening, office.message(answer, user=author, mention=False, thread=opening)]

    threads = [
        thread(WRAP, ANSWER),
        thread("Do you ship to Norway?", "We ship to Norway with DHL.", author="UADMIN"),
        thread("Can I pay in cash?", "Cash is not accepted.", asker="UEVE"),
        thread("Is there a dark mode?", "It is under Appearance.", asker="UFAY", days_ago=9),
        thread("Do you sell lids?", "No idea, I only shop here.", author="UBOB"),
        thread("Good morning everyone!", "The office is closed today."),
        thread("Do you sell mugs?", "Mugs are on the second page.", days_ago=400),
    ]

    async def past_threads(place, most, before=""):
        for one in threads[:most]:
            yield one

    office.platform.past_threads = past_threads
    assert "1 to 500" in (await office.command("learn 501"))[0].text
    await office.command("learn", user="USTAFF")
    await office.command("learn 1")
    await office.command("learn")
    await office.settled()
    assert "Read 6 past threads, and found 3 new" in shop.told_staff
    wrap, norway, *_ = cards = shop.cards("approve_pair")
    assert len(cards) == 4 and not shop.stores("Hx7!kq92")
    await press(shop, wrap, "approve_pair")
    dismissed = await press(shop, norway, "dismiss_pair")
    assert "**Answer**" in (await press(shop, dismissed, "next_pair")).post.text
    assert "$3" in (await asked(shop, WRAP_AGAIN)).post.text

    erasure.forget_person(office.ledger, "UADMIN")
    assert not shop.stores("DHL")
    erasure.forget_person(office.ledger, "UDANA")
    assert not shop.stores(WRAP) and approved(shop)[0].question == ""
    await office.desk.deleted(threads[2][1].place, threads[2][1].id)
    assert not shop.stores("Cash is not")
    await office.ledger.change(erasure.erase_before, office.now() - timedelta(days=5))
    assert not shop.stores("dark mode") and not shop.stores("Appearance")


async def test_what_was_taught_is_backed_up_and_undone_from_the_command_line(shop, cli, tmp_path):
    office = shop.office
    await shop.start()
    await retract(shop, REFUND)
    await answered_by_staff(shop)
    await shop.stop()
    write_backup(office.ledger, tmp_path / "backup.zip", {})
    with (
        open_backup(tmp_path / "backup.zip") as backup,
        open_ledger(load_settings()) as ledger,
        ledger.write() as db,
    ):
        transfer.restore(db, backup.rows_of)
        assert "wrap any gift" in pairs.find(db)[0].answers[0].text
    assert f"#1 {REFUND}\n  does not get Refunds" in cli("lessons").out
    assert json.loads(cli("lessons", "--json").out)[0]["doc_id"] == "refunds.md"
    cli("lessons", "undo", "1")
    assert "Nothing has been taught" in cli("lessons").out


async def test_the_askers_thanks_offer_staffs_answer_and_resolve_nothing(shop):
    office = shop.office
    await shop.start()
    said = ("thanks!", "Perfect, thank you so much!", "Got it, thanks", "네 감사합니다!")
    for before, thanks in enumerate(said):
        asker = {"user": f"UASKER{before}"}
        thread = await office.say(WRAP, **asker)
        await office.settled()
        here = {"thread": thread, "mention": False}
        await office.say("Hello!", user="USTAFF", **here)
        await office.say(thanks, **asker, **here)
        await shop.work()
        await office.say(ANSWER, user="USTAFF", **here)
        await office.say(thanks, user="UBOB", **here)
        await shop.work()
        assert len(shop.cards("approve_pair")) == before
        await office.say(thanks, **asker, **here)
        await shop.work()
        assert len(shop.cards("approve_pair")) == before + 1, thanks
    assert shop.report().totals.resolved == 0


async def test_an_approval_that_holds_a_placeholder_warns(shop):
    await shop.start()
    thread = await shop.office.say(WRAP)
    said, _ = await shop.approve("We wrap gifts.", thread=thread)
    told = []

    async def respond(post):
        told.append(post.text)

    for text in ("I sent one to [email].", "We wrap gifts."):
        await shop.office.desk.approve(Approval(said, STAFF, WRAP, "", respond, text=text))
    assert ["Customers will read" in text for text in told] == [True, False]


async def test_the_report_names_what_was_approved_retracted_and_handed_off(shop):
    office = shop.office
    await shop.start()
    await shop.approve(ANSWER, thread=await office.say(WRAP))
    await asked(shop, WRAP_AGAIN)
    answer = await asked(shop, REFUND)
    cited = answer.post.sources[0].title

    async def respond(post):
        assert "Retracted" in post.text

    await office.desk.click(Click(answer.place, STAFF, "retract", answer.post.key, respond))
    await asked(shop, "I want to talk to a human", user="UBOB")
    report = shop.report()
    assert f"Approved by staff: {WRAP}" in [topic.title for topic in report.topics]
    notes = {said.note for one in report.conversations for said in one.exchanges}
    assert {f"The answer was retracted. It cited: {cited}.", "The bot called a person."} <= notes
