"""Tools, outside answers and quizzes in chat, through the real graph."""

from tests.standins.chat import until
from tests.standins.openai import Call

WHO_AM_I = '''
from rag.tools import Asker, tool

@tool
def account(asker: Asker) -> str:
    """The person's account."""
    return f"{asker.platform} account {asker.user_id}"
'''


async def test_a_quiz_is_one_persons_and_survives_a_restart(chat, idle_bot, converse):
    bot = idle_bot
    bot.answerer = converse().answerer
    await bot.start()
    await chat.command("quiz refunds")
    await bot.settled()
    first = await until(lambda: [post for post in chat.posts if "Question 1 of 3" in post.text])
    thread = first[0]

    other = await chat.say("What is 2 + 2?", user=chat.OTHER_USER, thread=thread)
    assert "4" in (await chat.reply(other)).text
    said = await chat.say("I don't know", thread=thread, mention=False)
    assert "Question 2 of 3" in (await chat.reply(said)).text

    await bot.settled()
    await bot.restart()
    said = await chat.say("7", thread=thread, mention=False)
    assert "Question 3 of 3" in (await chat.reply(said)).text
    said = await chat.say("no idea", thread=thread, mention=False)
    assert "Concepts to study" in (await chat.reply(said)).text


async def test_the_next_message_gives_the_location(chat, idle_bot, converse, shelters):
    bot = idle_bot
    bot.answerer = converse(shelters).answerer
    await bot.start()
    asked = await chat.say("내 주변 대피소 알려줘")
    assert "위치가 어디인가요" in (await chat.reply(asked)).text
    said = await chat.say("35.595, 129.367", thread=asked, mention=False)
    assert "솔빛초등학교" in (await chat.reply(said)).text
    said = await chat.say("두 번째로 가까운 곳은?", thread=asked, mention=False)
    assert "openstreetmap.org/?mlat=35.59100" in (await chat.reply(said)).text


async def test_a_tool_learns_the_asker_from_the_desk(chat, idle_bot, converse, openai_server):
    bot = idle_bot
    bot.config.with_name("accounts.py").write_text(WHO_AM_I)
    bot.config.write_text(
        '[tools]\nmodules = ["accounts"]\ndefault = []\n[channels.dm]\ntools = ["account"]'
    )
    bot.answerer = converse(openai_server.environment, bot.settings).answerer
    await bot.start()
    openai_server.default = lambda request: Call("account") if "tools" in request else "NOT_ENOUGH"
    in_public = await chat.reply(await chat.say("Which account is mine?"))
    assert chat.USER not in in_public.text
    in_private = await chat.reply(await chat.say("Which account is mine?", direct=True))
    assert f"{chat.name} account {chat.USER}" in in_private.text


async def test_a_channel_allows_web_answers(chat, idle_bot, converse, searxng):
    bot = idle_bot
    searxng.add("https://towers.example/eiffel", "Eiffel Tower", "The tower is 330 metres tall.")
    bot.config.write_text(f'[channels.{chat.CHANNEL}]\noutside = ["web"]')
    bot.settings |= searxng.environment
    bot.answerer = converse(bot.settings).answerer
    await bot.start()
    reply = await chat.reply(await chat.say("How tall is the Eiffel Tower?"))
    assert "Not from the help center" in reply.text
    assert "https://towers.example/eiffel" in reply.text
