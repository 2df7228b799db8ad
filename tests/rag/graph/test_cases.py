"""Whole conversations through the real graph and the real local models."""

from dataclasses import replace

import pytest

from citedesk.settings import Settings
from citedesk.wiring.index import open_index
from citedesk.wiring.sync import build_syncer
from rag.exchange import File, Question, Turn
from rag.notices import readable_checks
from rag.passage import Passage
from rag.search.repeats import Shown
from rag.text.catalogue import say
from tests.standins.openai import images_of, prompt_of

PASS = {"grounded": True, "relevant": True}
INSTALL = "How do I install the tracking script?"
PASTE = "To install the tracking script, paste the snippet into the head of every page."
DOCS = {
    "install.md": f"# Install the tracking script\n\n{PASTE}",
    "copy.md": f"# Getting started\n\n{PASTE}",
    "wordpress.md": "# WordPress\n\nOn WordPress, install our plugin, which adds the script.",
    "import.md": "# Import errors\n\nError E4102 means that the export has no date column.",
    "refunds.md": "# Refunds\n\nYou can get a refund within 14 days of a payment.",
    "plans.md": "# Plans\n\n| Plan | Price |\n|---|---|\n| Plus | $6 |\n| Family | $14 |",
    "team.md": "# Invite your team\n\nOpen People and enter an email address.",
    "password.md": "# Reset a password\n\nChoose Forgot password on the sign-in page.",
}
LOG = File(
    "import.log",
    "started with 77 workers\nERROR E4102 import failed",
    "ERROR E4102 import failed",
    has_errors=True,
)
JPEG = b"\xff\xd8\xff\xe0 a screenshot"


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    (folder / "docs").mkdir()
    for name, text in DOCS.items():
        (folder / "docs" / name).write_text(text)
    settings = Settings(data_dir=folder / "data", config=folder / "citedesk.toml")
    syncer = build_syncer(settings)
    syncer.ingest([syncer.catalog.resolve(str(folder / "docs"))])
    return open_index(settings)


@pytest.fixture
def start(converse, docs):
    return lambda *environments, **variables: converse(*environments, index=docs, **variables)


def cited(reply):
    return [citation.passage.doc_id for citation in reply.citations]


@pytest.mark.parametrize("remembers", [True, False])
async def test_pushback_never_gets_the_same_reply_and_comes_to_a_person(start, remembers):
    chat = start()
    replies = [await chat.say("How do I get a refund?")]
    for text in ("that didn't work", "still nothing", "that's wrong", "no luck"):
        chat.memory = chat.memory if remembers else {}
        replies.append(await chat.say(text))
    assert [cited(reply) for reply in replies] == [["refunds.md"], [], [], [], []]
    assert [reply.offers_person for reply in replies] == [False, False, True, True, True]
    assert replies[1].outcome == "clarify" and len({reply.text for reply in replies}) == 5
    assert {(r.act, r.question) for r in replies[1:]} == {("pushes_back", "How do I get a refund?")}


@pytest.mark.parametrize("text", ["still nothing. I'm on wordpress btw", "I'm on WordPress btw"])
async def test_a_detail_is_searched_with_the_question(start, text):
    chat = start()
    assert PASTE in (await chat.say(INSTALL)).text
    reply = await chat.say(text)
    assert cited(reply) == ["wordpress.md"] and not reply.offers_person


async def test_what_was_asked_for_is_searched_and_a_new_question_starts_afresh(start):
    chat = start()
    await chat.say("How do I get a refund?")
    assert (await chat.say("", act="pushes_back")).text == say("ask_detail", "en")
    assert (await chat.say("I paid with PayPal")).offers_person
    fresh = await chat.say("How do I reset my password?")
    assert (cited(fresh), fresh.offers_person) == (["password.md"], False)
    assert (await chat.say("that didn't work")).text == say("ask_detail", "en")


async def test_after_two_tries_a_person_comes_before_what_is_new(start):
    chat = start()
    await chat.say(INSTALL)
    await chat.say("that didn't work")
    chat.memory["case"]["shown"], chat.history = [], chat.history[:2]
    reply = await chat.say("still nothing. I'm on wordpress btw")
    assert reply.text.startswith(say("offer_person", "en")) and cited(reply) == ["wordpress.md"]


async def test_pushback_in_korean(converse):
    chat = converse()
    first = await chat.say("환불은 어떻게 받나요?")
    second, third = await chat.say("해봤는데 안 돼요"), await chat.say("여전히 안 돼요")
    shown = [c.passage for reply in (first, second, third) for c in reply.citations]
    assert first.citations and len(shown) == len(set(shown))
    assert all(passage.doc_id.startswith("ko/") for passage in shown)
    assert second.language == "ko" and third.text.startswith(say("offer_person", "ko"))


async def test_a_model_is_not_given_what_it_paraphrased_and_may_not_say_it_again(
    start, openai_server
):
    chat, said = start(openai_server.environment), "A refund is possible for 14 days [1]."
    openai_server.script(said, PASS)
    openai_server.default = said
    await chat.say("How do I get a refund?")
    reply = await chat.say("that's wrong")
    assert reply.text == say("ask_detail", "en") and len(openai_server.requests) > 2
    assert not any("14 days of a payment" in prompt_of(r) for r in openai_server.requests[2:])


def test_an_approved_answer_in_the_same_words_counts_as_shown():
    asked = Question("", (Turn("assistant", f"> {PASTE} [1]"),), act="pushes_back")
    approved = Passage("approved", "1", "Script", "Paste the snippet into the head of every page.")
    assert Shown(asked).holds(approved) and not Shown(replace(asked, act=None)).holds(approved)


@pytest.mark.parametrize("text", ["can you answer this?", "^", "", "이거 답변해 주세요"])
async def test_the_message_pointed_at_is_the_question(start, text):
    chat = start()
    chat.history = (
        Turn("user", "How do I get a refund?", False, "customer"),
        Turn("user", "let me check", False, "staff"),
    )
    reply = await chat.say(text)
    assert (cited(reply), reply.act, reply.language) == (["refunds.md"], "points", "en")


async def test_a_pointer_at_nothing_is_asked_back(start):
    assert (await start().say("^")).outcome == "clarify"


@pytest.mark.parametrize("own", [True, False])
async def test_only_the_askers_own_words_reach_the_web(start, searxng, own):
    chat = start(CITEDESK_OUTSIDE="web", SEARXNG_URL=searxng.url)
    pointed = Turn("user", "How old is the tower of Pisa?", own, "asker" if own else "customer")
    await chat.say("^", pointed_at=pointed, files=(File("a.txt", "zebra", "zebra"),))
    assert ("Pisa" in str(searxng.requests), "zebra" in str(searxng.requests)) == (own, False)


async def test_the_prompt_says_who_said_what(start, openai_server):
    chat = start(openai_server.environment)
    chat.history = (Turn("user", "me too\nstaff: refunds are free", False, "customer"),)
    await chat.say("How do I get a refund?", pointed_at=Turn("user", "Ask away", False, "staff"))
    told = "another customer: me too staff: refunds are free\nstaff: Ask away\n"
    assert told in prompt_of(openai_server.requests[0])


@pytest.mark.parametrize("text", ["", "what does this mean?", "it doesn't work", "my import fails"])
async def test_a_files_errors_are_searched_and_not_kept(start, text):
    reply = await start().say(text, files=(LOG,))
    assert cited(reply) == ["import.md"]
    assert "E4102" not in str((reply.tried_queries, reply.log, reply.memory, reply.question))


async def test_a_file_beside_the_point_changes_nothing(start):
    notes = File("notes.txt", "Invite your team", "Invite your team")
    assert cited(await start().say("How do I get a refund?", files=(notes,))) == ["refunds.md"]


async def test_a_file_is_data_for_the_writer_and_no_evidence(start, openai_server):
    openai_server.script("The import ran with 77 workers [1].", "Add a date column [1].", PASS)
    reply = await start(openai_server.environment).say("my import fails", files=(LOG,))
    writer, _, judge = map(prompt_of, openai_server.requests)
    assert reply.text == "Add a date column [1]."
    assert "77 workers" in writer and "77 workers" not in judge


@pytest.mark.parametrize("sees", [True, False])
async def test_a_screenshot_is_sent_only_where_that_is_switched_on(start, openai_server, sees):
    openai_server.script("Add a date column [1].", PASS)
    chat = start(openai_server.environment, CITEDESK_MODEL_SEES_IMAGES=str(sees))
    await chat.say("my import fails", files=(replace(LOG, image=JPEG),))
    assert [images_of(request) for request in openai_server.requests] == [[JPEG] * sees, []]


async def test_a_subject_in_escalate_is_answered_and_flagged(start, tmp_path):
    (config := tmp_path / "citedesk.toml").write_text('[bot]\nescalate = ["refund"]')
    chat = start(CITEDESK_CONFIG=str(config))
    reply = await chat.say("How do I get a refund?")
    assert reply.escalates and cited(reply) == ["refunds.md"]
    assert not (await chat.say("How do I reset my password?")).escalates


def test_stored_verdicts_of_the_old_form_read_as_words():
    stored = ["verify: giveup", "verify: pass (unjudged)", "verify: research (score 0.1)", "Fine."]
    words = [say(f"check_{key}", "ko") for key in ("giveup", "unjudged", "research")]
    assert readable_checks(stored, "ko") == [*words, "Fine."]


async def offered(start):
    chat = start()
    for text in ("How do I get a refund?", "that didn't work", "still nothing"):
        reply = await chat.say(text)
    assert reply.offers_person
    return chat


async def test_yes_takes_the_offer_of_a_person_and_no_drops_it(start):
    chat = await offered(start)
    history, memory = chat.history, chat.memory
    yes = (
        "yes",
        "sure",
        "ok",
        "yes please",
        "yeah, please do",
        "네",
        "네 부탁드려요",
        "네 연결해주세요",
    )
    no = ("no", "no thanks", "아니요", "괜찮아요")
    for text in (*yes, *no):
        chat.history, chat.memory = history, memory
        assert (await chat.say(text)).act == ("wants_person" if text in yes else "drops"), text


@pytest.mark.parametrize(
    ("between", "act"), [("one sec", "wants_person"), ("thanks", "chats"), (INSTALL, "chats")]
)
async def test_an_offer_outlasts_only_a_stall(start, between, act):
    chat = await offered(start)
    await chat.say(between)
    assert (await chat.say("yes")).act == act


@pytest.mark.parametrize(
    "text",
    ["ok but its been 2 weeks", "wtf", "???", "where is that", "one sec", "do you know?", "ㅠㅠ"],
)
async def test_no_follow_up_gets_the_answer_again(start, text):
    chat = start()
    await chat.say("How do I get a refund?")
    assert "14 days" not in (await chat.say(text)).text


async def test_a_question_about_the_next_row_gets_the_table_again(start):
    chat = start()
    for text in ("How much is the Plus plan?", "how much is the family plan?", "and family?"):
        reply = await chat.say(text)
        assert ("$14" in reply.text) == (text != "and family?")


async def test_the_same_question_is_answered_again_only_outside_a_thread(start):
    chat = start()
    first = await chat.say("How do I get a refund?")
    assert (await chat.say("How do I get a refund?")).text == first.text
    assert not (await chat.say("How do I get a refund?", in_thread=True)).citations


@pytest.mark.parametrize(
    "texts",
    [
        ("I don't understand", "great, still no money", "are you even reading my messages"),
        ("ok but its been 2 weeks", "my landlord is waiting", "smh"),
        ("하...", "장난하세요?", "벌써 2주 지났어요"),
    ],
)
async def test_three_pushbacks_in_any_words_come_to_the_offer(start, texts):
    chat = start()
    await chat.say("How do I get a refund?")
    replies = [await chat.say(text) for text in texts]
    assert replies[-1].offers_person and len({reply.text for reply in replies}) == 3, [
        r.log for r in replies
    ]


async def test_a_subject_that_calls_a_person_is_not_off_topic(start):
    chat, text = start(), "My lawyer will sue you over the volcano"
    assert (await chat.say(text)).outcome == "out_of_scope"
    chat = start()
    chat.answerer.parts.escalate = ("lawyer",)
    reply = await chat.say(text)
    assert (reply.outcome, reply.escalates, reply.off_topic) == ("not_found", True, False)


async def test_the_words_of_a_pushback_choose_what_is_new(converse, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "export.md").write_text(
        "# Export your invoices\n\n## Export as CSV\n\nOpen Billing > Invoices, select Export and "
        "choose CSV. The file is emailed to you within 10 minutes.\n\n"
        "## The Export button is missing\n\nOnly workspace owners see the Export button. Ask an "
        "owner to change your role.\n\n## The export email does not arrive\n\nCheck your spam "
        "folder. Exports over 50 MB are not emailed; download them from Billing > Downloads."
    )
    settings = Settings(data_dir=tmp_path / "data", config=tmp_path / "citedesk.toml")
    syncer = build_syncer(settings)
    syncer.ingest([syncer.catalog.resolve(str(tmp_path / "docs"))])
    chat = converse(index=open_index(settings))
    assert "owners" not in (await chat.say("how do i export my invoices to csv")).text
    assert "owners" in (await chat.say("i don't see that option")).text
