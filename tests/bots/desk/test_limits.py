import asyncio
from dataclasses import replace
from datetime import timedelta

from bots.ledger import tables
from tests.bots.desk.office import ANSWER, QUESTION, until


async def test_a_person_over_the_limit_is_told_once_on_any_replica(office):
    desks = [await office.start(settings={"user_limit": 3}) for _ in range(2)]
    await asyncio.gather(*(desks[n % 2].receive(office.message()) for n in range(12)))
    await office.settled()
    texts = [sent.post.text for sent in office.platform.sent]
    assert (texts.count(ANSWER.text), len(texts)) == (3, 4)
    assert office.texts(await office.say(user="UBOB")) == [ANSWER.text]
    office.skew = timedelta(seconds=61)
    assert office.texts(await office.say()) == [ANSWER.text]


async def test_a_thread_has_a_cap(office):
    await office.start(settings={"thread_limit": 2})
    first = await office.say()
    for _ in range(5):
        await office.say(thread=first)
    *answers, notice = office.texts(first)
    assert answers == [ANSWER.text] * 3
    assert "limit of questions" in notice


async def test_overflow_is_told_and_one_channel_cannot_fill_the_queue(office):
    await office.start(settings={"queue_limit": 6})
    gate = office.answerer.hold()
    flood = [await office.send(user=f"U{n}") for n in range(5)]
    other = await office.send(place={"channel_id": "CB"})
    gate.set()
    await office.settled()
    assert ["too busy" in office.texts(m)[0] for m in flood] == [False] * 3 + [True] * 2
    assert office.texts(other) == [ANSWER.text]


async def test_channels_take_turns(office):
    await office.start(settings={"workers": 1})
    gate = office.answerer.hold()
    for channel in "AAAAABBBC":
        await office.send(channel, place={"channel_id": channel})
        await until(lambda: office.answerer.asked)
    gate.set()
    await office.settled()
    assert "".join(question.text for question in office.answerer.asked) == "AAABCABAB"


async def test_a_stream_of_other_channels_does_not_starve_a_waiting_question(office):
    await office.start(settings={"workers": 1}, timings={"long_job": 600})
    asked, gates = office.answerer.asked, {}

    async def send(text, channel):
        gates[text] = office.answerer.hold(text)
        await office.send(text, user=f"U{channel}", place={"channel_id": channel})

    for text in ("first", "second", "third"):
        await send(text, "BUSY")
        await until(lambda: asked)
    for served in range(1, 6):
        await send(f"newcomer {served}", f"C{served}")
        gates[asked[-1].text].set()
        await until(lambda served=served: len(asked) > served)

    assert "third" in [question.text for question in asked]


async def test_a_channel_that_cannot_be_posted_to_holds_up_nothing(office):
    await office.start(settings={"workers": 2})
    office.platform.blocked["CHELP"] = gate = asyncio.Event()
    for n in range(10):
        await office.send(user=f"U{n}")
    other = await office.send(place={"channel_id": "CB"})
    await until(lambda: office.replies(other) and len(office.answerer.asked) == 11)
    assert office.platform.tries <= 5
    gate.set()
    await office.settled()
    assert len(office.platform.sent) == 11


async def test_a_long_job_gives_up_its_worker(office):
    await office.start(settings={"workers": 1}, timings={"long_job": 0.05})
    office.answerer.hold("repository")
    slow = await office.send("What does this repository do?")
    quick = await office.send()
    await until(lambda: office.replies(quick))
    assert office.replies(slow) == []


async def test_excerpts_take_over_at_the_daily_cap(office):
    office.skew = office.now().replace(hour=12) - office.now()
    await office.start(settings={"daily_model_calls": 4})
    office.answerer.reply = lambda question: replace(ANSWER, llm_calls=2 * question.use_model)
    for _ in range(3):
        await office.say()
    await office.restart(settings={"daily_model_calls": 4})
    await office.say()
    assert "Model calls today: 4 of 4" in (await office.command("status"))[0].text
    office.skew += timedelta(hours=13)
    await office.say()
    assert [q.use_model for q in office.answerer.asked] == [True, True, False, False, True]
    (alert,) = office.staff_posts
    assert "cap of 4 model calls" in alert.post.text


async def test_a_pause_holds_on_every_replica_and_across_restarts(office):
    await office.start()
    await office.command("pause")
    await office.restart("channels.CAUTO.mode = 'auto'")
    await office.start()
    (notice,) = office.replies(await office.say())
    assert "paused" in notice.post.text
    assert not office.replies(await office.say(mention=False, place={"channel_id": "CAUTO"}))
    assert "paused" in (await office.command(f"ask {QUESTION}"))[0].text
    assert office.answerer.asked == []
    await office.command("resume")
    assert office.texts(await office.say()) == [ANSWER.text]


async def test_a_pause_of_one_channel_holds_back_the_answer_in_hand(office):
    await office.start()
    gate = office.answerer.hold()
    held = await office.send()
    await until(lambda: office.answerer.asked)
    await office.command("pause here")
    gate.set()
    await until(lambda: office.rows(tables.outbox))
    await office.send(thread=held)
    other = await office.send(place={"channel_id": "CB"})
    await until(lambda: office.replies(other) and office.replies(held))
    assert ["paused" in text for text in office.texts(held)] == [True]
    await office.command("resume here")
    await office.settled()
    assert office.texts(held)[1:] == [ANSWER.text]


async def test_retention_deletes_old_questions_with_all_that_hangs_on_them(office):
    await office.start(settings={"retention_days": 30})
    await office.click(office.replies(await office.say())[0], "helpful")
    # A job that is running when the clock jumps would be next due an hour after the jump.
    await until(lambda: all(job.free_at and not job.lease for job in office.rows(tables.jobs)))
    office.skew = timedelta(days=31)
    await until(lambda: not office.rows(tables.passages))
    for table in (tables.questions, tables.votes, tables.citations, tables.threads):
        assert office.rows(table) == []
