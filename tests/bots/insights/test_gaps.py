from dataclasses import replace
from datetime import timedelta

from sqlalchemy import insert, update

from bots.insights.gaps.collect import article_of
from bots.insights.review import Limits
from bots.insights.tables import gap_questions, lessons, reviewed_documents
from bots.ledger import erasure, feedback, pairs, records
from bots.ledger.tables import Kind, State
from citedesk.wiring.insights import build_review
from rag.exchange import Reply
from tests.bots.insights.shop import IN_TEAM, PAGES, REFUND, SHORTER_REFUNDS, TEAM, WRAP, WRAP_PAGE


def store(
    shop,
    text,
    user="UANN",
    intent="document",
    outcome="not_found",
    off_topic=False,
    act="asks",
    **options,
):
    message = shop.office.message(text, user=user, **options)
    generation = shop.index.view().generation
    reply = Reply(intent, outcome, "A notice.", off_topic=off_topic, generation=generation, act=act)
    with shop.office.ledger.write() as db:
        record = records.add(db, message, Kind.DIRECT)
        records.store_reply(db, record.id, reply, shop.office.now(), state=State.POSTED)
    return message


def change_last(shop, **columns):
    last = shop.office.rows()[-1].id
    with shop.office.ledger.write() as db:
        records.set_columns(db, last, **columns)
    return last


class Counting:
    def __init__(self, answerer):
        self.answerer, self.asked = answerer, []

    async def answer(self, question):
        self.asked.append(question.text)
        return await self.answerer.answer(question)


async def test_gaps_are_grouped_by_meaning_and_ranked_by_askers(shop):
    await shop.start()
    for _ in range(4):
        store(shop, "Can I rent a tent?")
    asked = [
        store(shop, "Can I pay with PayPal?", "UBOB"),
        store(shop, "hi, is PayPal accepted as payment?", "UCAT"),
        store(shop, "can i pay with paypal?", "UDAN"),
    ]
    await shop.work()
    paypal, tents = shop.report().gaps
    assert (paypal.topic, paypal.askers) == ("Can I pay with PayPal?", 3)
    assert set(paypal.links) == {message.link for message in asked}
    assert paypal.article.doc_id == "payment.md"
    assert (tents.askers, tents.asked) == (1, 4)


async def test_a_review_on_a_clock_that_ran_ahead_hides_no_later_gap(shop):
    await shop.start()
    shop.office.skew = timedelta(days=30)
    review = build_review(shop.settings, shop.office.ledger, shop.index, shop.office.now)
    await review.run()
    shop.office.skew = timedelta()
    store(shop, "Can I rent a tent?")
    await review.run()
    assert [gap.topic for gap in shop.report().gaps] == ["Can I rent a tent?"]
    assert all(row.changed_at <= shop.office.now() for row in shop.office.rows(reviewed_documents))


async def test_chatter_off_topic_questions_and_outages_are_no_gaps(shop):
    await shop.start()
    await shop.ask("thanks!", "answered")
    await shop.ask(REFUND, "answered")
    store(shop, "What is the capital of Peru?", intent="scope", outcome="out_of_scope")
    store(shop, "Who won the cup?", intent="web", outcome="answered", off_topic=True)
    store(shop, "Can I rent a tent?", outcome="error")
    store(shop, "it doesn't work", outcome="clarify")
    store(shop, "Is the app open source?", intent="web", outcome="answered")
    await shop.work()
    assert [gap.topic for gap in shop.report().gaps] == ["Is the app open source?"]


async def test_pointers_and_pushback_are_no_gaps(shop):
    await shop.start()
    store(shop, "can you answer this?", act="points")
    store(shop, "that didn't work", act="pushes_back")
    store(shop, "Can I rent a tent?")
    await shop.work()
    assert [gap.topic for gap in shop.report().gaps] == ["Can I rent a tent?"]


async def test_pushback_that_the_first_release_stored_is_no_gap(shop):
    await shop.start()
    for text in ("are you sure?", "can you answer this?", "Can I rent a tent?"):
        store(shop, text, act="")
    await shop.work()
    assert [gap.topic for gap in shop.report().gaps] == ["Can I rent a tent?"]


async def test_what_a_partial_answer_lacks_is_a_gap_until_the_docs_say_that(shop):
    await shop.start()
    await shop.ask(REFUND, "answered")
    change_last(shop, lacks="whether gift wrapping is offered")
    await shop.work()
    await shop.sync(SHORTER_REFUNDS)
    assert [gap.topic for gap in shop.report().gaps] == ["whether gift wrapping is offered"]
    await shop.sync(WRAP_PAGE)
    assert [gap.article.doc_id for gap in shop.report().closed_gaps] == ["wrap.md"]


async def test_an_article_that_the_bot_missed_is_no_gap_in_the_docs(shop):
    office, expected = shop.office, {}
    await shop.start()
    orders = {"source": "docs", "doc_id": "orders.md", "title": "Your order", "url": ""}

    def declined(text, missed, confidence=0.1, opened=False, **columns):
        message, expected[text] = store(shop, text), missed
        related = [orders | {"opened": opened}]
        return message, change_last(shop, related=related, confidence=confidence, **columns)

    declined("Can I rent a tent?", "")
    declined("Where is my parcel?", "close", 0.45)
    declined("상품권에 유효기간이 있나요?", "", 0.45)
    declined("Is a zebra for sale?", "", 0.45, llm_calls=1)
    declined("Who composed the jingle?", "", opened=True)
    declined("Which courier comes?", "confirmed", opened=True, closed_as="solved")
    _, praised = declined("Are invoices archived?", "confirmed", opened=True)
    _, refused = declined("Do kettles whistle?", "", 0.45, opened=True)
    linked, _ = declined("Does Amex work?", "linked")
    elsewhere, _ = declined("Any vacancies?", "")
    _, retracted = declined("Forgot the login secret", "picked", outcome="answered", answer="")
    await shop.work()
    with office.ledger.write() as db:
        feedback.vote(db, praised, "UANN", True, office.now())
        feedback.vote(db, refused, "UANN", False, office.now())
        for thread, url in ((linked, "help.example/payment#cards"), (elsewhere, "jobs.example")):
            said = office.message(f"See https://{url}.", user="USTAFF", thread=thread)
            pairs.note_answer(db, said, ())
        pick = orders | {"doc_id": "password.md", "digest": "", "taught_at": office.now()}
        db.execute(insert(lessons).values(question_id=retracted, picked=True, **pick))
    await shop.work()
    report = shop.report()
    assert {gap.topic: gap.missed for gap in report.gaps} == expected
    articles = {gap.missed: gap.article.doc_id for gap in report.missed}
    assert (articles["linked"], articles["picked"]) == ("payment.md", "password.md")


async def test_a_retracted_passage_closes_no_gap(shop):
    await shop.start()
    await shop.ask(REFUND, "answered")
    [passage] = shop.index.view().document("docs", "refunds.md")
    asked = change_last(shop, answer="")
    with shop.office.ledger.write() as db:
        records.replace_citations(db, asked, ())
        barred = article_of(passage) | {"digest": passage.digest, "taught_at": shop.office.now()}
        db.execute(insert(lessons).values(question_id=asked, picked=False, **barred))
    await shop.work()
    await shop.sync({"refunds.md": PAGES["refunds.md"] + "\n## Stores\n\n" + "Visit us. " * 150})
    assert [gap.topic for gap in shop.report().gaps] == [REFUND]


async def test_a_short_follow_up_is_shown_with_its_subject(shop):
    await shop.start()
    first = await shop.ask(REFUND, "answered")
    store(shop, "and for gifts?", thread=first)
    await shop.work()
    assert shop.report().gaps[0].topic == f"{REFUND} → and for gifts?"
    await shop.office.desk.deleted(first.place, first.id)
    assert shop.report().gaps[0].topic == "and for gifts?"


async def test_an_unhelpful_answer_is_a_gap_until_the_docs_say_more(shop):
    await shop.start()
    question = await shop.ask(REFUND, "answered")
    await shop.work()
    shop.office.skew = timedelta(days=2)
    await shop.work()
    await shop.vote(question, "unhelpful")
    await shop.sync({"refunds.md": PAGES["refunds.md"].replace("request", "claim")})
    assert [gap.topic for gap in shop.report().gaps] == [REFUND]
    assert [(one.article.doc_id, one.unhelpful) for one in shop.report().downvoted] == [
        ("refunds.md", 1)
    ]
    more = PAGES["refunds.md"].strip() + " The days count from the courier's last scan."
    await shop.sync({"refunds.md": more})
    assert (len(shop.report().gaps), len(shop.report().closed_gaps)) == (0, 1)


async def test_an_article_that_a_model_read_in_vain_closes_nothing_until_it_changes(shop):
    await shop.start()
    await shop.work()
    store(shop, REFUND)
    await shop.sync({"exchanges.md": "# Exchanges\n\nAn exchange is quicker than a refund."})
    assert [gap.topic for gap in shop.report().gaps] == [REFUND]
    await shop.sync(SHORTER_REFUNDS)
    assert shop.report().gaps == ()


async def test_a_changed_vote_ends_the_gap(shop):
    await shop.start()
    question = await shop.ask(REFUND, "answered")
    await shop.vote(question, "unhelpful")
    await shop.work()
    await shop.vote(question, "helpful")
    assert shop.report().gaps == ()


async def test_a_closed_gap_goes_to_each_thread_once_on_a_click(shop):
    office = shop.office
    await shop.start()
    await shop.start()
    threads = [store(shop, WRAP), store(shop, "Is gift wrapping offered?", "UBOB")]
    store(shop, WRAP, thread=threads[0])
    store(shop, "Can I rent a tent?")
    await shop.work()
    await shop.sync(WRAP_PAGE)
    await shop.work()
    report = shop.report()
    assert [gap.topic for gap in report.gaps] == ["Can I rent a tent?"]
    assert report.closed_gaps[0].article.doc_id == "wrap.md"
    [card] = shop.cards("send_answer")
    await office.click(card, "send_answer", user="UANN")
    assert not office.replies(threads[0])
    assert "2 threads" in (await office.click(card, "send_answer", user="USTAFF")).text
    assert "Nothing" in (await office.click(card, "send_answer", user="UADMIN")).text
    await shop.work()
    for thread in threads:
        [sent] = office.replies(thread)
        assert "$3" in sent.post.text
        assert sent.post.sources[0].title == "Gift wrapping"


async def test_automatic_follow_ups_wait_out_a_pause_and_come_once(shop):
    await shop.start(auto_follow_up=True)
    await shop.start(auto_follow_up=True)
    thread = store(shop, WRAP)
    await shop.office.command("pause")
    await shop.sync(WRAP_PAGE)
    assert not shop.office.replies(thread)
    await shop.office.command("resume")
    await shop.work()
    await shop.sync({"wrap.md": None})
    assert len(shop.report().gaps) == 1
    await shop.sync(WRAP_PAGE)
    assert len(shop.office.replies(thread)) == 1


async def test_an_internal_article_closes_and_reaches_only_its_own_channels(shop):
    await shop.start(TEAM, auto_follow_up=True)
    public = store(shop, WRAP)
    team = store(shop, WRAP, **IN_TEAM)
    with shop.office.ledger.write() as db:
        records.set_columns(db, shop.office.rows()[-1].id, internal_sources=["wiki"])
    await shop.sync(WRAP_PAGE, source="wiki", internal=True)
    assert "$3" in shop.office.texts(team)[0]
    assert not shop.office.replies(public)
    assert shop.report().gaps[0].article.source == "docs"


async def test_a_source_that_turned_internal_is_not_sent(shop):
    await shop.start()
    thread = store(shop, WRAP)
    await shop.sync(WRAP_PAGE, source="wiki")
    [card] = shop.cards("send_answer")
    shop.index_pages({}, source="wiki", internal=True)
    await shop.office.click(card, "send_answer", user="USTAFF")
    await shop.work()
    assert not shop.office.replies(thread)
    assert len(shop.report().gaps) == 1


async def test_only_gaps_near_a_change_are_asked_again_and_repeats_only_once(shop):
    await shop.start()
    filler = {f"{n}.md": f"# Tent {n}\n\nTent number {n} is a tent to pitch.\n" for n in range(12)}
    await shop.sync(filler)
    for _ in range(20):
        store(shop, "Can I rent a tent?")
    review = build_review(shop.settings, shop.office.ledger, shop.index)
    counting = Counting(review.answerer())
    review = replace(review, answerer=lambda: counting)
    await review.run()
    shop.index_pages({"password.md": PAGES["password.md"] + "\nIt takes a minute."})
    await review.run()
    assert counting.asked == []
    shop.index_pages({"rental.md": "# Tent rental\n\nYou can rent a tent for $9 a day."})
    await review.run()
    assert counting.asked == ["Can I rent a tent?"]
    assert shop.report().closed_gaps[0].asked == 20


async def test_a_backlog_is_worked_off_in_steps(shop):
    await shop.start()
    for number in range(5):
        store(shop, "Can I rent a tent?", f"U{number}")
    shop.office.skew = timedelta(days=1)
    review = build_review(shop.settings, shop.office.ledger, shop.index, shop.office.now)
    assert [await review.run(Limits(questions=2)) for _ in range(3)] == [False, False, True]
    assert shop.report().gaps[0].askers == 5


async def test_gaps_survive_a_change_of_the_embedding_model(shop):
    await shop.start()
    store(shop, "Can I rent a tent?")
    await shop.work()
    with shop.office.ledger.write() as db:
        db.execute(update(gap_questions).values(model="older", meaning="AAA="))
    store(shop, "Is it possible to rent tents?", "UBOB")
    await shop.work()
    assert [gap.askers for gap in shop.report().gaps] == [2]


async def test_deletion_forgetting_and_retention_leave_no_text(shop):
    await shop.start()
    deleted = store(shop, "Can I rent a zebra?")
    store(shop, "Can I rent a yak?", "UBOB")
    store(shop, "Can I rent a walrus?", sent_at=shop.office.now() - timedelta(days=9))
    await shop.work()
    assert sum(gap.asked for gap in shop.report().gaps) == 3
    await shop.office.desk.deleted(deleted.place, deleted.id)
    erasure.forget_person(shop.office.ledger, "UBOB")
    with shop.office.ledger.write() as db:
        erasure.erase_before(db, shop.office.now() - timedelta(days=8))
    assert shop.office.rows(gap_questions) == []
    assert "rent" not in shop.report().to_json()
    assert not shop.stores("rent a")
