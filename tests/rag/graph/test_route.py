"""Routing through the whole graph, over the sample's real index."""

import unicodedata

import pytest

from rag.text.catalogue import say


@pytest.mark.parametrize(
    ("text", "intent", "said"),
    [
        ("hi", "greeting", say("hello", "en")),
        ("🎉", "greeting", say("hello", "en")),
        ("고마워요", "greeting", say("thanks", "ko")),
        (unicodedata.normalize("NFD", "안녕하세요"), "greeting", say("hello", "ko")),
        ("12% of 250", "calc", "12% × 250 = 30"),
        ("9**9**9**9", "calc", say("too_large", "en")),
        ("1 나누기 0", "calc", say("zero_division", "ko")),
    ],
)
async def test_greetings_and_sums_need_no_search_and_no_model(
    graph_over, openai_server, text, intent, said
):
    bot = graph_over(server=openai_server)
    reply = await bot.ask(text)
    assert (reply.intent, reply.outcome, reply.text) == (intent, "answered", said)
    assert bot.searcher.queries == openai_server.requests == []


@pytest.mark.parametrize(
    ("text", "doc_id"),
    [
        ("hi, how do I reset 2FA?", "two-factor.md"),
        ("error 500-12", "checkout-errors.md"),
        ("500-12", "checkout-errors.md"),
        ("what is 500-12?", "checkout-errors.md"),
        ("환불은 며칠 이내인가요?", "ko/refunds.md"),
        ("how do I turn on 2FA?\0\ud800", "two-factor.md"),
    ],
)
async def test_document_questions_are_searched(converse, text, doc_id):
    reply = await converse().say(text)
    assert (reply.intent, reply.retrieved[0]) == ("document", doc_id)


@pytest.mark.parametrize(("text", "result"), [("500-13", "487"), ("500 - 12", "488")])
async def test_a_code_that_the_docs_lack_is_a_sum(converse, text, result):
    assert (await converse().say(text)).text.endswith(f" = {result}")


@pytest.mark.parametrize(
    ("text", "off_topic", "intent"),
    [
        ("hello sunshine", True, "greeting"),
        ("helo", True, "greeting"),
        ("thakns", True, "greeting"),
        ("hello refunds", False, "document"),
        ("hey, tell me a joke", True, "scope"),
        ("how is the weather today", True, "scope"),
    ],
)
async def test_the_docs_tell_a_nickname_from_a_subject(graph_over, text, off_topic, intent):
    assert (await graph_over("Refunds.", off_topic=off_topic).ask(text)).intent == intent


async def test_general_knowledge_is_out_of_scope(converse):
    reply = await converse().say("Who painted the Mona Lisa?")
    assert (reply.intent, reply.outcome, reply.citations) == ("scope", "out_of_scope", ())


async def test_a_vague_question_gets_one_clarifying_question(converse):
    chat = converse()
    first = await chat.say("it doesn't work")
    assert (first.outcome, first.text) == ("clarify", say("clarify", "en"))
    assert first.memory["awaiting"]
    second = await chat.say("I get error PAY-402")
    assert second.retrieved[0] == "checkout-errors.md"
    assert "awaiting" not in second.memory


async def test_the_bot_never_asks_back_twice(converse):
    chat = converse()
    await chat.say("안 돼요")
    second = await chat.say("그냥 안 돼요")
    assert (second.outcome, second.text) == ("not_found", say("offer_person", "ko"))
    assert second.offers_person


@pytest.mark.parametrize("earlier", ["2 + 2", "Do you offer student discounts?"])
async def test_a_vague_message_that_finds_nothing_asks_back_once(graph_over, earlier):
    bot, thread = graph_over("Refunds.", answers=False), (earlier, "A reply.")
    first = await bot.ask("it does not work", *thread)
    second = await bot.ask("still broken", *thread, "it does not work", first.text)
    assert (first.outcome, second.outcome) == ("clarify", "not_found")


async def test_a_vague_follow_up_takes_the_threads_subject(converse):
    chat = converse()
    await chat.say("how do I turn on 2FA?")
    assert (await chat.say("it doesn't work")).retrieved[0] == "two-factor.md"


async def test_a_message_over_the_limit_is_refused_with_the_limit(graph_over):
    bot = graph_over("Refunds take 7 days.")
    assert (await bot.ask("refund? " * 1250)).outcome == "answered"
    reply = await bot.ask("refund? " * 1251)
    assert (reply.outcome, "10,000" in reply.text) == ("clarify", True)
