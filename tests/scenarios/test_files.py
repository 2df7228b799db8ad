from tests.standins.chat import Upload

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
