from citedesk.wiring.answers import build_answerer
from tests.fixtures.screenshots import screenshot
from tests.standins.chat import Upload, until

LOG = b"10:00:01 INFO password=hunter2abc9\n10:00:02 ERROR the zeppelin quota is used up\n"


async def test_a_log_is_read_masked_and_not_kept(chat, bot):
    files = [Upload("app.log", LOG, "text/plain"), Upload("clip.mp4", b"\x00", "video/mp4")]
    said = await chat.say("Why does my upload stop?", files=files)
    reply = await chat.reply(said)
    (file,) = bot.answerer.asked[0].files
    assert file.gist == "ERROR the zeppelin quota is used up"
    assert "password=[masked]" in file.text
    assert "I read only pictures" in reply.text
    await bot.settled()
    assert not bot.stores("zeppelin")


async def test_a_screenshot_alone_is_answered_from_the_docs(chat, idle_bot, indexed_sample):
    idle_bot.answerer = build_answerer(indexed_sample)
    idle_bot.settings["CITEDESK_FILE_SECONDS"] = "200"
    await idle_bot.start()
    picture = screenshot("Zeppelin checkout", "Error PAY-402: your card was declined")
    said = await chat.say("", files=[Upload("image.png", picture, "image/png")])
    await until(lambda: chat.replies(said), patience=200)
    await idle_bot.settled()
    assert idle_bot.rows("select outcome from questions") == [("answered",)]
    assert not idle_bot.stores("PAY-402: your card")
