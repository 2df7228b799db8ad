"""What may not be shown, stored or sent on, with the real index and graph."""

from tests.scenarios.child import REFUNDS

REFUND_PAGE = "# Refunds\n\nYou can request a refund within 7 days of delivery.\n"
STAFF_PAGE = "# Pelican allowance\n\nStaff can approve a goodwill credit of up to 85 dollars.\n"
CREDIT = "How large a goodwill credit can staff approve?"


async def test_an_internal_source_shows_only_in_a_channel_that_lists_it(
    chat, idle_bot, converse, index_pages
):
    index_pages({"refunds.md": REFUND_PAGE})
    index = index_pages({"credit.md": STAFF_PAGE}, "handbook", internal=True)
    team, shared = chat.channel(1), chat.channel(2)
    listed = [team]
    places = [{"channel": chat.CHANNEL}, {"direct": True}]
    if chat.name == "slack":
        chat.shared_channels.add(shared)
        listed.append(shared)
        places.append({"channel": shared})
    tables = [f'[channels.{channel}]\ninternal_sources = ["handbook"]\n' for channel in listed]
    idle_bot.config.write_text("".join(tables))
    idle_bot.answerer = converse(index=index).answerer
    await idle_bot.start()

    inside = await chat.reply(await chat.say(CREDIT, channel=team))
    assert "Pelican" in inside.text

    for place in places:
        reply = await chat.reply(await chat.say(CREDIT, **place))
        shown = reply.text
        if "why" in reply.buttons:
            shown += (await chat.private(await chat.click(reply, "why"))).text
        assert "Pelican" not in shown and "85 dollars" not in shown


async def test_pasted_secrets_reach_neither_the_ledger_nor_the_model(
    chat, idle_bot, converse, openai_server
):
    token, card = "ghp_" + "a1B2" * 9, "4242 4242 4242 4242"
    openai_server.default = "NOT_ENOUGH"
    idle_bot.answerer = converse(openai_server.environment).answerer
    bot = await idle_bot.start()

    reply = await chat.reply(await chat.say(f"{REFUNDS} I paid with {card}, and use {token}"))

    assert "remove it from the chat" in reply.text
    assert "[masked]" in str(openai_server.requests)
    for secret in (token, card):
        assert secret not in f"{openai_server.requests}{chat.posts}" and not bot.stores(secret)
