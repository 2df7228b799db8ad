import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.models.chat import CallsSpentError, ModelError
from rag.models.replies import extract_json, read_bool, strip_reasoning
from rag.run import Run
from tests.standins.openai import HANG, Call, CutShort, Raw, Status

HELLO = [{"role": "user", "content": "Hello"}]
TOOLS = [{"type": "function", "function": {"name": "order", "parameters": {"type": "object"}}}]


async def test_a_completion_spends_a_call_and_its_tokens(openai_server):
    openai_server.script("<think>hm</think> Hi.", CutShort("Hi th"))
    model, run = openai_server.chat_model(extra_body={"max_tokens": 9}), Run()
    assert (await model.complete(HELLO, run)).text == "Hi."
    assert (await model.complete(HELLO, run)).cut_short
    assert (run.llm_calls, run.tokens) == (2, 240)
    assert openai_server.requests[0]["max_tokens"] == 9
    assert "temperature" not in openai_server.requests[0]


async def test_tool_calls_make_the_round_trip(openai_server):
    openai_server.script([Call("order", {"id": 7}), Call("order", "{broken")], "Shipped.")
    model, run = openai_server.chat_model(), Run()
    first = await model.complete(HELLO, run, tools=TOOLS)
    assert [call.arguments for call in first.tool_calls] == [{"id": 7}, None]
    results = [{"role": "tool", "tool_call_id": c.id, "content": "ok"} for c in first.tool_calls]
    second = await model.complete([*HELLO, first.message, *results], run, tools=TOOLS)
    assert second.text == "Shipped."


async def test_streamed_text_leaves_out_reasoning(openai_server):
    openai_server.script("<think>a secret plan</think>One, two, 2 < 3.")
    pieces = []
    await openai_server.chat_model().complete(HELLO, Run(), on_text=pieces.append)
    assert len(pieces) > 1
    assert "".join(pieces) == "One, two, 2 < 3."


async def test_a_rate_limit_is_retried_and_counted(openai_server):
    openai_server.script(Status(429, retry_after=0), "Hi.")
    run = Run()
    assert (await openai_server.chat_model().complete(HELLO, run)).text == "Hi."
    assert run.llm_calls == 2


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Status(500), 3),
        (Status(400), 1),
        (Status(429, retry_after=120), 1),
        (Raw("<html>Sign in</html>", "text/html"), 1),
        (Raw("{"), 1),
        (Raw("{}"), 1),
        (Raw('{"choices": []}'), 1),
        (Raw('{"choices": [{"message": null}]}'), 1),
        ("<think>never ends", 1),
    ],
)
async def test_every_failure_is_a_model_error(openai_server, reply, requests):
    openai_server.default = reply
    with pytest.raises(ModelError):
        await openai_server.chat_model().complete(HELLO, Run())
    assert len(openai_server.requests) == requests


async def test_a_hanging_model_is_left_before_the_deadline(openai_server):
    openai_server.default = HANG
    with pytest.raises(ModelError, match="did not answer"):
        await openai_server.chat_model().complete(HELLO, Run(seconds=0.3, clock=lambda: 0))


async def test_a_spent_run_sends_nothing(openai_server):
    model = openai_server.chat_model()
    with pytest.raises(CallsSpentError):
        await model.complete(HELLO, Run(llm_calls=10))
    with pytest.raises(ModelError, match="No time"):
        await model.complete(HELLO, Run(clock=iter([0, 42]).__next__))
    assert openai_server.requests == []


async def test_a_wrong_key_is_named_but_not_repeated(openai_server):
    with pytest.raises(ModelError, match="OPENAI_API_KEY") as raised:
        await openai_server.chat_model(api_key="sk-wrong").complete(HELLO, Run())
    assert "sk-wrong" not in str(raised.value)


async def test_a_refused_temperature_is_dropped(openai_server):
    openai_server.script(Status(400, "Unsupported value: 'temperature'"), "Hi.")
    await openai_server.chat_model(temperature=0).complete(HELLO, Run())
    assert [request.get("temperature") for request in openai_server.requests] == [0, None]


@pytest.mark.parametrize(
    "text",
    [
        '{"ok": "false"}',
        'Sure! ```json\n{"ok": false}\n``` Anything else?',
        '<think>maybe {"ok": true}</think>{"ok": false}',
        'maybe {"ok": true}</think> {not json} {"result": {"ok": "False"}}',
    ],
)
def test_json_is_found_wherever_it_stands(text):
    assert read_bool(extract_json(text, "ok")["ok"]) is False


@given(st.text(alphabet='{}[]":, a1<>/think'))
def test_any_text_gives_an_object_or_nothing(text):
    assert isinstance(extract_json(text), dict | None)
    assert len(strip_reasoning(text)) <= len(text)
