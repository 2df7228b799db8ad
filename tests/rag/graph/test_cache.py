from datetime import UTC, datetime, timedelta

import pytest

from bots.insights import approved
from bots.insights.queries import set_bookmark
from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.index import open_store
from citedesk.wiring.ledger import open_ledger
from rag.cache import AnswerCache
from rag.exchange import Asker, Reply
from tests.fixtures.graph import Bot
from tests.standins.openai import Status

QUESTION = "How many days do I have to request a refund?"
REFUNDS = "You have 7 days to request a refund."
PAGES = {
    "refunds.md": f"# Refunds\n\n{REFUNDS}",
    "shipping.md": "# Shipping\n\nStandard shipping costs $5.",
}
GOOD = "You have 7 days to request a refund [1]."
YES = {"grounded": True, "relevant": True}


def is_cached(reply):
    return "cache: hit" in reply.log


async def test_a_repeat_costs_no_search_and_no_call(graph_over, openai_server):
    openai_server.script(GOOD, YES)
    bot = graph_over(REFUNDS, server=openai_server)
    first, again = await bot.ask(QUESTION), await bot.ask(f" {QUESTION}\n", asker=Asker("slack"))
    assert (again.text, again.citations) == (first.text, first.citations)
    assert (again.retrieved, again.generation) == (("1.md",), "generation-1")
    assert again.log == ("route: document", "cache: hit", *first.log[1:])
    assert (again.llm_calls, again.tokens, bot.searcher.queries) == (0, 0, [QUESTION])


async def test_history_visibility_and_the_way_to_answer_are_in_the_key(graph_over):
    bot = graph_over(REFUNDS)
    for expected in (False, True):
        replies = [
            await bot.ask(QUESTION),
            await bot.ask(QUESTION, "About gift cards", "Yes?"),
            await bot.ask(QUESTION, "About kettles", "Yes?"),
            await bot.ask(QUESTION, internal_sources=frozenset({"team"})),
            await bot.ask(QUESTION, use_model=False),
        ]
        assert {is_cached(reply) for reply in replies} == {expected}


@pytest.mark.parametrize(
    "trouble", [[Status(400)], [GOOD, "no verdict"], ["No citation here."] * 3], ids=str
)
async def test_a_second_best_reply_is_not_kept(graph_over, openai_server, trouble):
    openai_server.script(*trouble, GOOD, YES)
    bot = graph_over(REFUNDS, server=openai_server)
    assert not (await bot.ask(QUESTION)).sure
    assert (await bot.ask(QUESTION)).sure


async def test_a_reply_made_across_a_change_is_not_kept(graph_over, openai_server):
    bot = graph_over(REFUNDS, server=openai_server)

    def changes_meanwhile(request):
        bot.searcher.current = "second"
        return GOOD

    openai_server.script(changes_meanwhile, YES, GOOD, YES)
    await bot.ask(QUESTION)
    bot.searcher.current = "first"
    assert not is_cached(await bot.ask(QUESTION))


async def test_a_reply_that_cannot_be_kept_is_given_all_the_same(graph_over, openai_server):
    bot = graph_over(REFUNDS, server=openai_server)

    def breaks_the_index(request):
        bot.searcher.revision = lambda: 1 / 0
        return YES

    openai_server.script(GOOD, breaks_the_index)
    assert (await bot.ask(QUESTION)).text == GOOD


def test_the_least_recently_used_reply_goes_first():
    cache, reply = AnswerCache(size=2), Reply("document", "answered", "")
    for key in "abac":
        if not cache.get("revision", key):
            cache.put("revision", key, reply)
    assert [key for key in "abc" if cache.get("revision", key)] == ["a", "c"]


def bot_over(index, store=None):
    return Bot(build_answerer(load_settings().model_copy(update={"threshold": 0}), index, store))


async def cached(bot, **options):
    await bot.ask(QUESTION, **options)
    reply = await bot.ask(QUESTION, **options)
    assert is_cached(reply)
    return reply.text


async def test_a_new_generation_replaces_the_answer(index_pages):
    bot = bot_over(index_pages(PAGES))
    assert "7 days" in await cached(bot)
    index_pages({"refunds.md": PAGES["refunds.md"].replace("7", "14")})
    assert "14 days" in await cached(bot)
    index_pages({"refunds.md": None})
    assert "days" not in await cached(bot)


@pytest.mark.parametrize("internal", [False, True])
async def test_a_withdrawal_takes_effect_at_once(index_pages, internal):
    index_pages({"shipping.md": PAGES["shipping.md"]})
    bot = bot_over(index_pages({"refunds.md": PAGES["refunds.md"]}, "team", internal=internal))
    team = {"internal_sources": frozenset({"team"})}
    assert "7 days" in await cached(bot, **team)
    assert ("7 days" in await cached(bot)) != internal
    withdrawn = frozenset({("team", "refunds.md")})
    open_store(load_settings()).change(lambda state: state.set_withdrawn(withdrawn))
    assert "7 days" not in (await bot.ask(QUESTION, **team)).text


async def test_approvals_expiries_and_retractions_take_effect_at_once(index_pages):
    index, now = index_pages({"shipping.md": PAGES["shipping.md"]}), datetime.now(UTC)
    here = {"asker": Asker(channel_id="C1")}
    with open_ledger(load_settings()) as ledger:
        bot = bot_over(index, approved.ApprovedStore(ledger, lambda: now))
        assert REFUNDS not in await cached(bot, **here)
        with ledger.write() as db:
            approved.add(
                db,
                message_key="m1",
                text=REFUNDS,
                question=QUESTION,
                only_in="C1",
                approved_at=now,
                expires_at=now + timedelta(hours=1),
                internal_sources=[],
                link="",
                user_id="U1",
            )
        assert REFUNDS in await cached(bot, **here)
        assert REFUNDS not in await cached(bot)
        with ledger.write() as db:
            set_bookmark(db, "retractions", 1)
        assert not is_cached(await bot.ask(QUESTION, **here))
        now += timedelta(hours=2)
        assert REFUNDS not in await cached(bot, **here)
