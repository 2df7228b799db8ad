"""Practice interviews through the whole graph."""

import json

import pytest
from typer.testing import CliRunner

from citedesk.cli import build_app
from tests.standins.openai import Status

PASS = {"grounded": True, "relevant": True, "reason": ""}
REFUNDS = {
    "refunds.md": "# Refunds\n\n## Time limit\n\n"
    "You can request a refund within 7 days of delivery."
    "\n\n## Payout\n\nWe send the money back within 3 business days of receiving the return."
}


def citing(text, phrase):
    """A reply whose mark names the passage that holds the phrase."""

    def reply(request):
        passages = json.loads(request["messages"][-1]["content"])["passages"]
        return text.format(mark=next(n for n, passage in passages.items() if phrase in passage))

    return reply


@pytest.mark.parametrize(
    "messages",
    [
        ("quiz me on refunds", "What do you mean?", "I don't know", "7"),
        ("환불 퀴즈 내줘", "무슨 뜻이에요?", "잘 모르겠어요", "7일"),
    ],
)
async def test_without_a_model(converse, messages):
    chat = converse()
    opening, clearer, easier, summary = [await chat.say(text) for text in messages]
    assert "quiz: clarify" in clearer.log
    assert "quiz: dont_know" in easier.log
    assert clearer.text.endswith(opening.text.rpartition("**")[2])
    assert [r.memory.get("awaiting") for r in (opening, easier, summary)] == [True, True, None]
    assert {citation.passage.doc_id.rpartition("/")[2] for citation in summary.citations} == {
        "refunds.md"
    }
    assert summary.language == opening.language == ("en" if messages[0].isascii() else "ko")
    assert (await chat.say("2 + 2")).intent == "calc"


async def test_an_answer_is_assessed_and_a_deeper_question_follows(converse, index_pages):
    chat = converse(index=index_pages(REFUNDS))
    await chat.say("quiz me on refunds")
    reply = await chat.say("Within 30 days")
    assert reply.text.startswith("That doesn't match the help center")
    assert "What fills the gap?" in reply.text
    answer = "3" if "7 days" in reply.citations[0].quote else "7"
    assert (await chat.say(answer)).text.startswith("That matches the help center")


async def test_with_a_model(converse, openai_server):
    chat = converse(openai_server.environment)
    fact = "You can request a refund within 7 days of delivery {mark}."
    openai_server.script(
        "How long does a customer have to ask for a refund?",
        {"kind": "answer"},
        citing(f"Right. {fact}\nWhat state must the item be in?", "7 days"),
        "clarify",
        "Can the customer have opened and used the item?",
        citing(f"- {fact}", "7 days"),
        PASS,
    )
    replies = [await chat.say(t) for t in ("quiz me on refunds", "a week", "state?", "unused")]
    assert [reply.llm_calls for reply in replies] == [1, 2, 2, 2]
    assert not any("by rules" in line for reply in replies for line in reply.log)
    assert "What state must the item be in?" in openai_server.requests[3]["messages"][-1]["content"]
    assert [len(reply.citations) for reply in replies] == [0, 1, 0, 1]
    assert "7 days" in replies[-1].citations[0].passage.text


@pytest.mark.parametrize(
    "model", [Status(500), Status(429), "", "Refunds take 99 days [1].\nWhy 99 days?"]
)
async def test_rules_take_over_from_a_failing_model(converse, openai_server, model):
    openai_server.default = model
    chat = converse(openai_server.environment, CITEDESK_MODEL_RETRIES="3")
    replies = [await chat.say(t) for t in ("quiz me on refunds", "7 days", "no idea", "unused")]
    assert all(r.outcome == "answered" and r.llm_calls <= 2 and "99" not in r.text for r in replies)
    assert replies[-1].citations


@pytest.mark.parametrize("topic", ["refunds", "photosynthesis at https://other.test"])
@pytest.mark.parametrize(
    "words", ["Have you read https\\://other.test yet?", "See other.test first.\nWhat is it about?"]
)
async def test_a_link_from_the_model_or_the_topic_is_not_posted(
    converse, openai_server, topic, words
):
    chat = converse(openai_server.environment, CITEDESK_QUIZ_ROUNDS="1")
    openai_server.default = words
    openai_server.script(words, "What is it about?")
    for text in (f"quiz me on {topic}", f"quiz me on {topic}", "no idea"):
        assert "other.test" not in (await chat.say(text)).text


async def test_a_clarification_may_not_give_the_answer_away(converse, openai_server):
    chat = converse(openai_server.environment)
    openai_server.script("How long does a customer have to ask for a refund?")
    await chat.say("quiz me on refunds")
    openai_server.script({"kind": "clarify"}, "Can they ask within 7 days of delivery?")
    assert "7" not in (await chat.say("what do you mean?")).text


async def test_a_topic_that_the_docs_lack(converse, openai_server):
    assert (await converse().say("quiz me on photosynthesis")).outcome == "not_found"

    chat = converse(openai_server.environment, CITEDESK_QUIZ_ROUNDS="1")
    openai_server.script("What does chlorophyll do?", Status(500), "- Chlorophyll absorbs light.")
    assert "Not from the help center" in (await chat.say("quiz me on photosynthesis")).text
    assert (await chat.say("It is green")).outcome == "error"
    summary = await chat.say("It is green")
    assert ("Chlorophyll absorbs light" in summary.text, summary.citations) == (True, ())


async def test_it_asks_for_a_topic_and_can_be_stopped(converse):
    chat = converse()
    assert (await chat.say("quiz me")).outcome == "clarify"
    assert "Question 1 of 3" in (await chat.say("shipping")).text
    stopped = await chat.say("stop")
    assert (stopped.text, stopped.memory) == ("The quiz is stopped.", {})


async def test_internal_and_deleted_articles_are_not_asked_about(converse, index_pages):
    index_pages(REFUNDS)
    playbook = {"vip.md": "# Escalations\n\nSend escalations to the duty manager within 2 hours."}
    chat = converse(index=index_pages(playbook, source="staff", internal=True))
    assert (await chat.say("quiz me on escalations")).outcome == "not_found"
    staff = {"internal_sources": frozenset({"staff"})}
    assert (await chat.say("quiz me on escalations", **staff)).outcome == "answered"
    index_pages({"vip.md": "# Lunch\n\nLunch is at noon."}, source="staff", internal=True)
    assert "duty manager" not in (await chat.say("within 5 hours", **staff)).text


def test_the_command(sample_data_dir):
    replies = "7 days\nI don't know\nno idea\nnever read\n"
    result = CliRunner().invoke(build_app(["quiz"]), ["quiz", "gift", "cards"], input=replies)
    assert result.exit_code == 0, result.output
    assert "Question 3 of 3" in result.stdout
    assert "gift-cards.md" in result.stdout.partition("Concepts to study")[2]


def test_with_a_model_the_command_needs_no_index(cli, openai_server, monkeypatch):
    assert "Nothing is indexed" in cli("quiz", "networks").err
    for name, value in openai_server.environment.items():
        monkeypatch.setenv(name, value)
    openai_server.default = lambda request: "What does a router do?"
    ran = cli("quiz", "networks", stdin="stop\n")
    assert ran.status == 0, ran.err
    assert "Not from the help center" in ran.out and "What does a router do?" in ran.out


def test_in_a_terminal_the_text_appears_word_by_word(cli, sample_data_dir, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("bots.terminal.SECONDS_PER_WORD", 0)
    frames = cli("quiz", "refunds").out.split("\r")
    assert "Practice" in frames[1] and "Question" not in frames[1]
    assert "Question 1 of 3." in frames[-1] and "**" not in frames[-1]


async def test_it_ends_when_the_docs_give_no_more_questions(converse, index_pages):
    chat = converse(index=index_pages({"refunds.md": "# Refunds\n\nAsk us for your money back."}))
    replies = [await chat.say(text) for text in ("quiz me on refunds", "ask us", "ask us")]
    assert ["quiz: summary" in reply.log for reply in replies] == [False, False, True]


async def test_a_question_that_the_model_repeats_is_replaced(converse, openai_server):
    chat = converse(openai_server.environment)
    question = "How long does a customer have to ask for a refund?"
    openai_server.script(question, {"kind": "answer"}, question)
    await chat.say("quiz me on refunds")
    reply = await chat.say("A week")
    assert "quiz: asked by rules" in reply.log
    assert question not in reply.text
