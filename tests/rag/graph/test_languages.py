import pytest

from rag.text.catalogue import catalogue, say
from tests.standins.openai import prompt_of

REFUNDS = "You can request a refund within 7 days of delivery."
YES = {"grounded": True, "relevant": True}
QUESTIONS = {
    "en": "How long do I have to ask for a refund?",
    "ko": "환불은 며칠 이내인가요?",
    "zh": "退款期限是多少天？",
    "ja": "返金は何日以内ですか？",
    "es": "¿Cuántos días tengo para pedir un reembolso?",
    "de": "Wie lange kann ich eine Erstattung beantragen?",
}


@pytest.mark.parametrize("language", QUESTIONS)
async def test_notices_come_in_the_askers_language(graph_over, openai_server, language):
    bots = {
        "not_found": graph_over(REFUNDS, answers=False),
        "scope": graph_over(REFUNDS, off_topic=True),
        "error": graph_over(REFUNDS, answers=False, server=openai_server),
    }
    for name, bot in bots.items():
        reply = await bot.ask(QUESTIONS[language])
        assert (reply.text, reply.language) == (catalogue()[name][language], language)


async def test_a_word_or_two_keeps_the_threads_language(graph_over):
    bot = graph_over(REFUNDS, answers=False)
    assert (await bot.ask("Pro?", QUESTIONS["ko"], "7일")).text == say("not_found", "ko")
    assert (await bot.ask(QUESTIONS["en"], QUESTIONS["ko"], "7일")).language == "en"


async def test_with_no_way_to_search_the_notice_says_which_language_to_ask_in(graph_over):
    reply = await graph_over(ask_in="en").ask(QUESTIONS["ko"])
    assert reply.outcome == "not_found"
    assert "영어(English)로 다시 질문해 주세요" in reply.text


@pytest.mark.parametrize(
    ("language", "name", "draft"),
    [
        ("zh", "Chinese", "您可以在收货后7天内申请退款[1]。"),
        ("ko", "Korean", "환불은 배송 후 7일 이내에 신청하실 수 있습니다[1]."),
    ],
)
async def test_a_model_searches_in_the_docs_language_and_answers_in_the_askers(
    graph_over, openai_server, language, name, draft
):
    bot = graph_over(REFUNDS, server=openai_server)
    search = bot.searcher.search

    def english_only(question, query):
        bot.searcher.found = {} if query.isascii() else {"ask_in": "en"}
        return search(question, query)

    bot.searcher.search = english_only
    openai_server.script("refund period", draft, YES)
    reply = await bot.ask(QUESTIONS[language])
    assert (reply.text, reply.citations[0].quote) == (draft, REFUNDS)
    assert "Write it in English" in prompt_of(openai_server.requests[0])
    assert f"Write in {name}" in prompt_of(openai_server.requests[1])


async def test_a_translator_that_is_down_is_an_error(graph_over, openai_server):
    reply = await graph_over(server=openai_server, ask_in="en").ask(QUESTIONS["ko"])
    assert (reply.outcome, reply.text) == ("error", say("error", "ko"))
