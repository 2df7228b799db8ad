"""A real HTTP client against the API over a running desk."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta

import jsonschema
import pytest
from aiohttp.test_utils import TestClient, TestServer
from sqlalchemy import select

from bots.api.http import MOST_BYTES, build_app
from bots.desk.calls import MOST_TURNS, Calls
from bots.desk.recall import TURN_CHARACTERS
from bots.ledger.tables import questions
from citedesk.settings import load_settings
from rag.errors import UsageError
from rag.exchange import Citation
from rag.text.catalogue import say
from tests.bots.desk.office import ANSWER, QUESTION, REFUNDS, until
from tests.bots.desk.test_one_answer import break_ledger

TOKEN = "a-token-for-tests"
CARD = "4111 1111 1111 1111"


class Api:
    def __init__(self, office):
        self.office, self.synced, self.client = office, [], None

    async def start(self, toml=None, *, per_minute=100, patience_seconds=60, **parts):
        desk = await self.office.start(toml, **parts)
        limits = {"per_minute": per_minute, "patience_seconds": patience_seconds}
        calls = Calls(desk.context, self.office.answerer, lambda _: (), "http", **limits)
        self.client = TestClient(TestServer(build_app(calls, self._sync, TOKEN, str)))
        await self.client.start_server()

    async def _sync(self, target):
        self.synced.append(target)

    async def call(self, body, path="/v1/ask", method="POST", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"Authorization": f"Bearer {TOKEN}"} | headers
        self.last = response = await self.client.request(method, path, data=data, headers=headers)
        return response.status, await response.json()

    async def ask(self, question=QUESTION, **more):
        return await self.call({"question": question, **more})

    def stored(self):
        with self.office.ledger.read() as db:
            return db.execute(select(questions).order_by(questions.c.id)).all()


@pytest.fixture
async def api(office):
    api = Api(office)
    yield api
    await api.client.close()


async def test_a_question_is_masked_answered_and_stored_but_never_posted(api, office):
    await api.start('[channels.default]\ntools = ["orders"]\noutside = ["web"]\n')
    office.answerer.reply = replace(ANSWER, log=("draft rejected: 9 days",), fault="No key.")
    history = [{"role": "user", "content": f"Card {CARD} " + "word " * 500}] * 25
    status, reply = await api.ask(f"Is {CARD} refunded?", history=history)
    assert status == 200
    assert reply == {"id": None, **ANSWER.to_json(), "log": [], "text": reply["text"]}
    assert reply["text"] == f"{ANSWER.text}\n\n*{say('masked', 'en')}*"
    [asked], [row] = office.answerer.asked, api.stored()
    assert CARD not in repr(asked) + repr(row)
    assert [len(turn.text) for turn in asked.history] == [TURN_CHARACTERS] * MOST_TURNS
    assert asked.internal_sources == asked.tools == asked.outside == frozenset()
    assert (row.platform, row.kind, row.state) == ("api", "private", "silent")
    assert row.log == ["draft rejected: 9 days"]
    await office.settled()
    assert office.platform.sent == office.staff_posts
    assert "No key" in office.staff_posts[0].post.text

    described = await (await api.client.get("/openapi.json")).json()
    assert set(described["paths"]) == {"/v1/ask", "/v1/sync"}
    success = described["paths"]["/v1/ask"]["post"]["responses"]["200"]
    jsonschema.validate(reply, described | success["content"]["application/json"]["schema"])


async def test_bad_calls_get_their_cause_and_leave_nothing(api, office):
    await api.start()
    for body, status, cause in [
        (b"{", 400, "Invalid JSON"),
        (b"", 400, "question: Field required"),
        (b"[]", 400, "should be an object"),
        (b'{"question": "\xff"}', 400, "Invalid JSON"),
        (b'{"question": "\\ud83d?"}', 400, "Invalid JSON"),
        (b'{"question": "Hi", "history": ' + b"[" * 50_000, 400, "recursion limit"),
        ({"question": 7}, 400, "question: Input should be a valid string"),
        ({"question": " \0\n"}, 400, "empty"),
        ({"question": "Hi", "history": [{"role": "system", "text": ""}]}, 400, "history.0.role"),
        ({"question": "a" * MOST_BYTES}, 413, str(MOST_BYTES)),
    ]:
        got, failure = await api.call(body)
        assert got == status and cause in failure["error"], failure
    for wrong in ("", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer 토큰"):
        for path in ("/v1/ask", "/v1/sync"):
            assert (await api.call({"question": "Hi"}, path, Authorization=wrong))[0] == 401
    assert (await api.call({}, "/v2/ask"))[0] == 404
    assert (await api.call({}, method="GET"))[0] == 405
    assert api.last.headers["Allow"] == "POST"
    assert (await api.call({"sources": "help"}, "/v1/sync"))[0] == 400
    assert api.stored() == office.answerer.asked == api.synced == []


async def test_the_rate_and_the_model_budget_hold(api, office):
    await api.start(per_minute=2, settings={"daily_model_calls": 3})
    office.answerer.reply = replace(ANSWER, llm_calls=3)
    start = office.now()
    office.desk.context.clock = lambda: start + office.skew
    assert [(await api.ask())[0] for _ in range(2)] == [200, 200]
    assert [asked.use_model for asked in office.answerer.asked] == [True, False]
    office.skew = timedelta(seconds=20)
    assert await api.ask() == (429, {"error": say("too_fast", "en")})
    assert api.last.headers["Retry-After"] == "40"
    for body in (b"", {"source": "help", "page": "a.md"}):
        assert await api.call(body, "/v1/sync") == (202, {"accepted": True})
    assert api.synced == ["", "help a.md"]
    office.skew = timedelta(seconds=61)
    assert (await api.ask())[0] == 200


async def test_staff_steer_it_as_they_do_chat(api, office, monkeypatch):
    await api.start('[bot.wording.en]\npaused = "Back soon."\n[channels.api]\ntools = ["orders"]\n')
    await office.command("incident Payments are down.")
    office.answerer.reply = replace(ANSWER, escalates=True)
    text = (await api.ask())[1]["text"]
    assert text.index("Payments are down.") < text.index(ANSWER.text)
    assert text.endswith(say("no_person_here", "en"))
    assert office.answerer.asked[0].tools == {"orders"}
    await office.command("pause all")
    assert await api.ask() == (503, {"error": "Back soon."})
    break_ledger(office.desk, monkeypatch)
    assert await api.ask() == (503, {"error": say("error", "en")})


async def test_what_the_door_withholds_does_not_leave(api, office, sample_index):
    await api.start(library=sample_index)
    office.answerer.reply = replace(ANSWER, citations=(Citation(1, REFUNDS, "Withdrawn since."),))
    assert await api.ask() == (503, {"error": say("hidden", "en")})


async def test_calls_beyond_the_workers_wait_but_not_for_ever(api, office):
    await api.start(settings={"workers": 1})
    gate = office.answerer.hold()
    both = asyncio.gather(api.ask(), api.ask())
    await until(lambda: office.answerer.asked)
    assert len(office.answerer.asked) == 1
    gate.set()
    assert [status for status, _ in await both] == [200, 200]
    await api.client.close()
    await api.start(patience_seconds=0)
    assert await api.ask() == (503, {"error": say("busy", "en")})


async def test_no_person_is_promised(api, office, graph_over):
    office.answerer = graph_over(REFUNDS.text).answerer
    await api.start()
    said = [QUESTION, ANSWER.text, "That didn't help", "Which part?", "Still wrong", "Which part?"]
    history = [{"role": ("user", "assistant")[n % 2], "text": text} for n, text in enumerate(said)]
    for question in ("I want to talk to a human", "That didn't work"):
        text = (await api.ask(question, history=history))[1]["text"]
        assert say("no_person_here", "en") in text and "talk to a human" not in text
    await office.settled()
    assert office.platform.sent == []


async def test_the_settings_keep_it_closed(api):
    await api.start()
    with pytest.raises(UsageError, match="needs CITEDESK_API_TOKEN"):
        load_settings({"CITEDESK_API_PORT": "8080"})
    with pytest.raises(UsageError, match="CITEDESK_API_TOKEN: write at least"):
        load_settings({"CITEDESK_API_TOKEN": "short"})
    settings = load_settings({"CITEDESK_API_TOKEN": TOKEN})
    assert (settings.api_port, settings.api_host) == (None, "127.0.0.1")
    assert TOKEN in settings.secrets()
    with pytest.raises(UsageError, match="public sources"):
        await api.office.start('[channels.api]\ninternal_sources = ["wiki"]\n')
