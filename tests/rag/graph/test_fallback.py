"""What is said when no draft passes, and that every bad model ends within the budget."""

import itertools
import threading

import pytest

from rag.answerer import Budget
from rag.errors import CitedeskError
from rag.passage import Passage
from rag.text.catalogue import say
from tests.standins.openai import HANG, KEY, Raw, Status, prompt_of

QUESTION = "How long do I have to ask for a refund?"
REFUNDS = "You can request a refund within 7 days of delivery."
EXCERPT = f"Here is an excerpt from the help center:\n\n> {REFUNDS} [1]"
GOOD = "You can request a refund within 7 days [1]."
LIE = "You can request a refund within 45 days [1]."
OTHER = Passage("docs", "gifts.md", "Gifts", "Gift cards never expire.")
BAD_DRAFTS = [LIE, "\x00 ]][[ <|im_end|> ☃☃☃", {"grounded": True, "relevant": True}]
DOWN = [Status(500), Status(401, f"Bad key {KEY}"), Raw("<html>", "text/html"), "", HANG]


def budget_for(reply):
    """The clock stands still, so only the wait for a hanging model runs out."""
    return Budget(seconds=0.2, clock=lambda: 0) if reply is HANG else None


async def test_without_a_model_the_excerpt_is_the_answer(graph_over):
    bot = graph_over(REFUNDS)
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.text, reply.llm_calls) == ("answered", f"> {REFUNDS} [1]", 0)
    assert bot.steps == [say(f"step_{step}", "en") for step in ("search", "quote", "verify")]


async def test_a_question_can_forgo_the_model(graph_over, openai_server):
    reply = await graph_over(REFUNDS, server=openai_server).ask(QUESTION, use_model=False)
    assert (reply.text, openai_server.requests) == (f"> {REFUNDS} [1]", [])


async def test_nothing_that_answers_gives_a_notice_with_related_articles(graph_over):
    related = (
        Passage("docs", "a.md", "Refunds [new]", "", url="https://help.example/a (1)"),
        Passage("docs", "b.md", "Exchanges", "", url="javascript:alert(1)"),
    )
    bot = graph_over(REFUNDS, answers=False, related=related, rewrites=["one", "two", "three"])
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.citations, reply.retrieved) == ("not_found", (), ("1.md",))
    assert reply.text.endswith(
        "1. **[Refunds \\[new\\]](https://help.example/a%20%281%29)**\n2. **Exchanges**"
    )
    assert bot.searcher.queries == [QUESTION, "one"]


async def test_no_hit_at_all_gives_the_notice(graph_over):
    assert (await graph_over().ask(QUESTION)).text == say("not_found", "en")


async def test_an_off_topic_question_costs_no_call_and_cites_nothing(graph_over, openai_server):
    bot = graph_over(REFUNDS, server=openai_server, off_topic=True)
    reply = await bot.ask("What is the capital of France?")
    assert (reply.intent, reply.outcome, reply.citations) == ("scope", "out_of_scope", ())
    assert openai_server.requests == []


@pytest.mark.parametrize("draft", BAD_DRAFTS)
@pytest.mark.parametrize(
    ("answers", "outcome", "text"),
    [(True, "answered", EXCERPT), (False, "not_found", say("not_found", "en"))],
)
async def test_every_draft_fails(graph_over, openai_server, draft, answers, outcome, text):
    openai_server.default = draft
    bot = graph_over(REFUNDS, server=openai_server, answers=answers)
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.text, reply.llm_calls) == (outcome, text, 3)
    assert "45" not in "".join(bot.steps)


@pytest.mark.parametrize("failure", DOWN)
@pytest.mark.parametrize(
    ("answers", "outcome", "text"),
    [(True, "answered", EXCERPT), (False, "error", say("error", "en"))],
)
async def test_the_model_is_down(
    graph_over, openai_server, caplog, failure, answers, outcome, text
):
    openai_server.default = failure
    bot = graph_over(REFUNDS, server=openai_server, answers=answers, budget=budget_for(failure))
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.text) == (outcome, text)
    assert reply.llm_calls <= 3
    assert "The chat model failed" in caplog.text
    assert KEY not in caplog.text + str(reply)


async def test_a_model_that_is_down_leaves_the_rewriting_to_search(graph_over, openai_server):
    bot = graph_over(REFUNDS, server=openai_server, answers=False, rewrites=["refund"])
    search = bot.searcher.search

    def finds_it_the_second_time(question, query):
        bot.searcher.answers = query == "refund"
        return search(question, query)

    bot.searcher.search = finds_it_the_second_time
    reply = await bot.ask("how long for a refnud?")
    assert (reply.text, reply.tried_queries[-1]) == (EXCERPT, "refund")


async def test_a_model_that_breaks_while_researching_is_not_a_gap_in_the_docs(
    graph_over, openai_server
):
    openai_server.script("SEARCH: one")
    bot = graph_over(REFUNDS, server=openai_server, answers=False)
    bot.searcher.by_query["one"] = [OTHER]
    assert (await bot.ask(QUESTION)).outcome == "error"


async def test_a_model_that_finds_nothing_overrules_the_excerpt(graph_over, openai_server):
    openai_server.script("SEARCH: one", "SEARCH: two")
    bot = graph_over(REFUNDS, server=openai_server)
    bot.searcher.by_query["one"] = [OTHER]
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.llm_calls) == ("not_found", 2)
    assert bot.searcher.queries == [QUESTION, "one"]
    assert ["SEARCH:" in prompt_of(one) for one in openai_server.requests] == [True, False]


async def test_a_query_is_never_tried_twice(graph_over, openai_server):
    openai_server.script(f"SEARCH: {QUESTION.upper()}")
    bot = graph_over(REFUNDS, server=openai_server, rewrites=[QUESTION.rstrip("?")])
    assert (await bot.ask(QUESTION)).outcome == "not_found"
    assert bot.searcher.queries == [QUESTION]


@pytest.mark.parametrize("calls", [2, 5, 10, 50])
@pytest.mark.parametrize("grounded", [[False], [True], [False, True], [True, True, False]])
async def test_a_judge_that_always_says_no_ends_within_the_calls(
    graph_over, openai_server, grounded, calls
):
    verdicts = itertools.cycle(grounded)

    def model(request):
        if "<draft>" in prompt_of(request):
            return {"grounded": next(verdicts), "relevant": False}
        return f"{GOOD}\nSEARCH: one"

    openai_server.default = model
    bot = graph_over(REFUNDS, server=openai_server, budget=Budget(llm_calls=calls))
    bot.searcher.by_query["one"] = [*bot.searcher.passages, OTHER]
    reply = await bot.ask(QUESTION)
    assert reply.text in (EXCERPT, say("not_found", "en"))
    assert reply.llm_calls == len(openai_server.requests) <= min(calls, 12)
    assert sum(line.startswith("fallback") for line in reply.log) == 1


async def test_time_is_kept_back_for_the_excerpt(graph_over, openai_server):
    openai_server.default = LIE
    budget = Budget(clock=lambda: 21 * len(openai_server.requests))
    reply = await graph_over(REFUNDS, server=openai_server, budget=budget).ask(QUESTION)
    assert (reply.text, reply.llm_calls, reply.ms) == (EXCERPT, 2, 42_000)


@pytest.mark.parametrize("method", ["revision", "search"])
async def test_an_index_that_hangs_is_left_at_the_deadline(graph_over, method):
    bot, released = graph_over(REFUNDS, budget=Budget(seconds=0.05)), threading.Event()
    bot.answerer.parts.has_searched = True
    setattr(bot.searcher, method, lambda *_: released.wait())
    reply = await bot.ask(QUESTION)
    released.set()
    assert reply.outcome == "error"


@pytest.mark.parametrize("method", ["revision", "search", "rewrite"])
async def test_a_node_that_raises_is_an_error_and_never_not_found(graph_over, method):
    def broken(*arguments):
        raise RuntimeError("secret detail")

    bot = graph_over(REFUNDS, answers=False)
    setattr(bot.searcher, method, broken)
    reply = await bot.ask(QUESTION)
    assert (reply.outcome, reply.text) == ("error", say("error", "en"))
    assert reply.log[-2].endswith("raised RuntimeError")
    assert "secret" not in str(reply)


async def test_a_set_up_problem_is_named_for_the_operator_only(graph_over):
    def no_index():
        raise CitedeskError("Run citedesk ingest.")

    bot = graph_over(REFUNDS)
    bot.searcher.revision = no_index
    reply = await bot.ask(QUESTION)
    assert (reply.text, reply.fault) == (say("error", "en"), "Run citedesk ingest.")
