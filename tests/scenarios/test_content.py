"""What an answer looks like when it arrives."""

from dataclasses import replace

import pytest

from tests.scenarios.bot import PASSAGE, answer

MENTIONS = "@everyone @here <!channel> <!here> <!subteam^S1> <@U1> <@1> <@&2>"


async def test_nothing_in_an_answer_or_a_title_pings(chat, bot):
    text = f"{MENTIONS}\n\n> {MENTIONS}\n\n```\n{MENTIONS}\n```\n[{MENTIONS}](https://a.example)"
    bot.answerer.script = lambda _: answer(text, replace(PASSAGE, title=MENTIONS, text=MENTIONS))

    reply = await chat.reply(await chat.say(f"what does {MENTIONS} do?"))
    why = await chat.private(await chat.click(reply, "why"))

    assert "everyone" in reply.text and "everyone" in why.text
    assert reply.pings == why.pings == []


async def test_steps_and_yaml_keep_their_layout_and_the_source_is_linked(chat, bot):
    steps = "> 1. Open it.\n> 2. Add:\n>\n> ```yaml\n> site:\n>   name: a\n> ```\n\n[1]"
    bot.answerer.script = lambda _: answer(steps)

    text = (await chat.reply(await chat.say("how?"))).text

    assert "> 1. Open it.\n> 2. Add:\n```" in text
    assert "\nsite:\n  name: a\n```" in text
    links = {"slack": f"<{PASSAGE.url}|Refunds>", "discord": f"[Refunds]({PASSAGE.url})"}
    assert text.endswith(f"[1] {links[chat.name]}")


@pytest.mark.parametrize("lines", [110, 300, 750], ids=["4,500", "12,000", "30,000"])
async def test_a_long_answer_arrives_in_order_with_sources_and_buttons_last(chat, bot, lines):
    code = [f"    step_{number:04d}(launch='🚀🚀', retries=3)" for number in range(lines)]
    bot.answerer.script = lambda _: answer("\n".join(["Run [1]:", "```python", *code, "```", "🎉"]))

    question = await chat.say("how?")
    await bot.settled()

    *others, last = parts = chat.replies(question)
    shown = [line for part in parts for line in part.text.split("\n")]
    assert [line for line in shown if "step_" in line] == code
    assert all(part.text.count("```") % 2 == 0 for part in parts)
    assert others and not any(part.buttons or PASSAGE.url in part.text for part in others)
    assert PASSAGE.url in last.text
    assert list(last.buttons) == ["helpful", "unhelpful", "why", "human"]
