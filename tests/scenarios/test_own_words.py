"""An operator's name and wording, through the real adapters and the desk."""

OWN = """
[bot]
name = "Mossy"
company = "Mossbird"

[bot.wording.en]
sources = "Read more"
human = "Talk to {company}"
voted_helpful = "{name} is glad, @everyone"
"""


async def test_the_desk_and_the_adapters_speak_in_the_operators_words(chat, idle_bot):
    idle_bot.config.write_text(OWN)
    await idle_bot.start()

    answer = await chat.reply(await chat.say("How do refunds work?"))
    thanks = await chat.private(await chat.click(answer, "helpful"))

    assert "Read more" in answer.text
    assert "Talk to Mossbird" in str(answer.raw)
    assert ("Mossy is glad" in thanks.text, thanks.pings) == (True, [])


async def test_the_home_tab_shows_the_status_to_staff_alone(slack, idle_bot_on_both):
    idle_bot_on_both.config.write_text(OWN)
    await idle_bot_on_both.start()

    customer, staff = [(await slack.home(user=user)).text for user in (slack.USER, slack.STAFF)]

    assert "Mossy" in customer and "/citedesk ask" in customer
    assert ("Waiting:" in customer, "Waiting:" in staff) == (False, True)
