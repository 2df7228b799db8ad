import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.models.chat import CallsSpentError, ModelError
from rag.models.replies import extract_json, read_bool, strip_reasoning
from rag.remote import Remote, RemoteError
from rag.run import Run
from tests.standins.openai import (
    AZURE_PATH,
    DRIP,
    HANG,
    KEY,
    Call,
    CutShort,
    OpenAIStandIn,
    Raw,
    Status,
)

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


@pytest.mark.parametrize("name", ["plain", "gemini-3-pro", "gpt-5.6-sol", "gpt-5.6-terra"])
async def test_tool_calls_make_the_round_trip(openai_server, name):
    openai_server.script([Call("order", {"id": 7}), Call("order", "{broken")], "Shipped.")
    model, run = openai_server.chat_model(model=name, retries=0), Run()
    first = await model.complete(HELLO, run, tools=TOOLS)
    assert [call.arguments for call in first.tool_calls] == [{"id": 7}, None]
    results = [{"role": "tool", "tool_call_id": c.id, "content": "ok"} for c in first.tool_calls]
    second = await model.complete([*HELLO, first.message, *results], run, tools=TOOLS)
    assert second.text == "Shipped."
    assert run.tokens == 240


async def test_the_responses_api_gets_the_same_settings_and_stores_nothing(openai_server):
    openai_server.default = "Hi."
    options = {"reasoning_effort": "low", "extra_body": {"max_completion_tokens": 9}}
    for name in ("plain", "gpt-5.6-sol"):
        await openai_server.chat_model(model=name, **options).complete(HELLO, Run())
    chat, responses = openai_server.requests
    assert (chat["reasoning_effort"], chat["max_completion_tokens"]) == ("low", 9)
    assert (responses["reasoning"], responses["max_output_tokens"]) == ({"effort": "low"}, 9)
    assert responses["store"] is False


@pytest.mark.parametrize("extra_body", [None, {"max_tokens": 9}])
async def test_a_set_up_that_needs_chat_completions_keeps_them(openai_server, extra_body):
    openai_server.default, openai_server.has_responses = "Hi.", bool(extra_body)
    model, run = openai_server.chat_model(model="my-codex", extra_body=extra_body), Run()
    assert [(await model.complete(HELLO, run)).text for _ in range(2)] == ["Hi.", "Hi."]
    assert run.llm_calls == 3


@pytest.mark.parametrize("name", ["plain", "gpt-5.6-sol"])
@pytest.mark.parametrize("filtered", [False, True])
async def test_a_filtered_reply_is_cut_short_like_a_long_one(openai_server, name, filtered):
    openai_server.script(CutShort("Refunds take", filtered))
    assert (await openai_server.chat_model(model=name).complete(HELLO, Run())).cut_short


async def test_an_error_gives_the_servers_code_and_parameter(openai_server):
    model = openai_server.chat_model(model="gpt-5", extra_body={"max_tokens": 9})
    with pytest.raises(ModelError, match=r"400.*unsupported_parameter.*max_tokens.*EXTRA_BODY"):
        await model.complete(HELLO, Run())
    openai_server.script(Status(400, error_code=KEY, param="what the asker wrote"))
    with pytest.raises(ModelError, match=r"answered 400\.$"):
        await openai_server.chat_model().complete(HELLO, Run())


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"error": {"code": 400, "type": "BadRequestError"}}', " (code BadRequestError)"),
        ('[{"error": {"code": 400, "status": "INVALID_ARGUMENT"}}]', " (code INVALID_ARGUMENT)"),
        ('{"error": {"code": [], "param": {"a": 1}}}', ""),
        ("<html>Bad request</html>", ""),
    ],
)
async def test_each_vendors_form_of_an_error_is_read(openai_server, body, named):
    openai_server.script(Raw(body, status=400))
    with pytest.raises(ModelError) as raised:
        await openai_server.chat_model().complete(HELLO, Run())
    assert str(raised.value) == f"The model's server answered 400{named}."


@pytest.mark.parametrize("path", [AZURE_PATH, AZURE_PATH.replace("/chat/completions", "")])
async def test_azures_address_keeps_its_version(openai_server, path):
    openai_server.script("Hi.")
    model = openai_server.chat_model(base_url=openai_server.url.replace("/v1", path))
    assert (await model.complete(HELLO, Run())).text == "Hi."


async def test_a_proxy_does_not_capture_a_server_on_this_machine(openai_server, monkeypatch):
    openai_server.script("Hi.", Raw("[1]"))
    with OpenAIStandIn() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert (await openai_server.chat_model().complete(HELLO, Run())).text == "Hi."
        assert await fetch_from(openai_server) == [1]


async def test_the_limit_covers_a_server_that_drips_its_headers(openai_server):
    openai_server.default = DRIP
    with pytest.raises(ModelError, match="did not answer"):
        await openai_server.chat_model(timeout=0.2).complete(HELLO, Run())
    with pytest.raises(RemoteError, match="did not answer"):
        await fetch_from(openai_server, seconds=0.2)


async def fetch_from(server, **options):
    remote = Remote("Search", server.url, {"Authorization": f"Bearer {KEY}"}, **options)
    return await remote.fetch("/chat/completions", list, body={"model": "m", "messages": HELLO})


async def test_a_trial_of_tools_needs_a_call_and_a_second_round(openai_server):
    model = openai_server.chat_model(model="gemini-3-pro")
    openai_server.script(Call("opening_hours"), "From nine.", "I have no tools.")
    await model.try_out(45, tools=True)
    assert openai_server.requests[1]["messages"][-1]["role"] == "tool"
    with pytest.raises(ModelError, match="called no tool"):
        await model.try_out(45, tools=True)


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
        (Status(429, error_code="insufficient_quota"), 1),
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
