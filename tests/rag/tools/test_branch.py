"""Tools through the whole graph."""

import shutil
from pathlib import Path

import pytest

from rag.errors import UsageError
from rag.exchange import Asker, Turn
from tests.fixtures.branches import EMERGENCY
from tests.standins.openai import Call, Status, prompt_of

ORDER_EXAMPLE = EMERGENCY.parent / "order-status"
OWNER = Asker("slack", "U024BE7LH", "D1")
PASS = {"grounded": True, "relevant": True, "reason": ""}
ORDER = Call("order_status", {"order_number": "1042"})
FAULTY_TOOLS = '''
import threading
from rag.tools import tool

@tool
def broken() -> str:
    """Fails."""
    raise ConnectionError("db.internal refused")

@tool
def stuck() -> str:
    """Outlasts its limit."""
    threading.Event().wait(30)
'''


@pytest.fixture
def shop(converse, openai_server, tmp_path):
    shutil.copytree(ORDER_EXAMPLE, tmp_path, dirs_exist_ok=True)
    return converse(openai_server.environment)


async def test_the_emergency_example_needs_no_model(converse, shelters, index_pages):
    pages = {path.name: path.read_text("utf-8") for path in (EMERGENCY / "manual").iterdir()}
    chat = converse(shelters, index=index_pages(pages))

    assert "Drop to your hands and knees" in (await chat.say("what do I do in an earthquake?")).text
    asked = await chat.say("where is the nearest shelter?")
    assert (asked.intent, asked.outcome) == ("tool", "clarify")
    found = await chat.say("35.18, 129.08")
    assert "1. **Gull Primary School** · 144 m · 12 Harbour Road" in found.text
    assert found.text.count("openstreetmap.org") == 3
    assert "water" in (await chat.say("What should I bring to a shelter?")).text
    assert "2. **Netmakers' Hall**" in (await chat.say("and the second nearest?")).text

    assert "위치가 어디인가요" in (await chat.say("내 주변 대피소 알려줘")).text
    found = await chat.say("새터동이요")
    assert "1. **가람체육관**" in found.text
    assert not found.memory.get("awaiting")
    assert "탁자" in (await chat.say("지진이 났을 때 어떻게 해야 하나요?")).text


async def test_an_open_request_gives_way_to_a_question(converse, shelters):
    chat = converse(shelters)
    await chat.say("nearest shelter?")
    reply = await chat.say("How long do I have to ask for a refund?")
    assert (reply.intent, reply.memory.get("awaiting")) == ("document", None)


async def test_a_channel_without_the_tool(converse, shelters):
    reply = await converse(shelters).say("nearest shelter to 35.18, 129.08?", tools=frozenset())
    assert reply.intent != "tool"


async def test_the_model_words_the_places_and_remembers_them(converse, shelters, openai_server):
    chat = converse(shelters, openai_server.environment)
    call = Call("nearest_places", {"location": "35.595, 129.367"})
    openai_server.script(call, "가장 가까운 곳은 솔빛초등학교입니다.", PASS)
    first = await chat.say("35.595, 129.367 근처 대피소")
    assert (first.text, first.llm_calls) == ("가장 가까운 곳은 솔빛초등학교입니다.", 3)

    await chat.say("3 곱하기 4")
    openai_server.script("두 번째는 은하동 주민센터로, 480 m 거리입니다.", PASS)
    second = await chat.say("두 번째로 가까운 곳은?")
    assert second.text == "두 번째는 은하동 주민센터로, 480 m 거리입니다."


@pytest.mark.parametrize("failure", [Status(500), Status(429), "", "NO_TOOL"])
async def test_rules_stand_in_for_the_model(converse, shelters, openai_server, failure):
    openai_server.default = failure
    reply = await converse(shelters, openai_server.environment).say("shelters in Northgate")
    assert "Larkhaven Library" in reply.text


async def test_the_order_example(shop, openai_server):
    openai_server.script("ASK: What is the order number?")
    assert (await shop.say("Where is my order?", asker=OWNER)).outcome == "clarify"
    openai_server.script(ORDER, "Order 1042 has shipped and arrives on 2027-03-14.", PASS)
    reply = await shop.say("1042", asker=OWNER)
    assert (reply.intent, reply.text) == (
        "tool",
        "Order 1042 has shipped and arrives on 2027-03-14.",
    )
    assert "shipped" in openai_server.requests[2]["messages"][-1]["content"]
    assert "Calling order_status" in shop.steps
    assert OWNER.user_id not in str(openai_server.requests)


async def test_a_tool_hears_only_what_the_asker_told_the_bot(shop, openai_server):
    shop.history = (Turn("user", "Dana, order 7788 is late", own=False), Turn("user", "It is 1042"))
    openai_server.script(ORDER, "Order 1042 has shipped.", PASS)
    await shop.say("Where is my order?", asker=OWNER)
    prompt = prompt_of(openai_server.requests[0])
    assert "It is 1042" in prompt and "7788" not in prompt


async def test_calls_over_the_limit_are_answered_but_not_run(shop, openai_server):
    other = Call("order_status", {"order_number": "9"})
    openai_server.script([*[ORDER] * 4, other], "Order 1042 has shipped.", PASS)
    assert (await shop.say("Where is order 1042?", asker=OWNER)).text == "Order 1042 has shipped."
    assert "Not run" in openai_server.requests[1]["messages"][-1]["content"]


async def test_a_link_from_the_question_is_no_source(converse, openai_server, tmp_path):
    (tmp_path / "citedesk.toml").write_text('[tools]\nmodules = ["notes.py"]')
    (tmp_path / "notes.py").write_text(
        'from rag.tools import tool\n@tool\ndef note(text: str):\n  "Files it."\n  return "Filed"'
    )
    link, chat = "https://other.test/pay", converse(openai_server.environment)
    openai_server.default = lambda request: PASS if "<draft>" in prompt_of(request) else link
    for first in (f"ASK: Have you tried {link}?", Call("note", {"text": link})):
        openai_server.script(first)
        assert "other.test" not in (reply := await chat.say(f"File a note about {link}")).text
    assert "Filed" in reply.text


def test_the_docs_show_the_order_example_as_it_is():
    page = (EMERGENCY.parents[1] / "docs" / "tools.md").read_text("utf-8")
    assert (ORDER_EXAMPLE / "order_tools.py").read_text() in page


async def test_someone_elses_order_stays_private(shop, openai_server):
    openai_server.script(Call("order_status", {"order_number": "1043", "asker": "U0G9QF9C6"}))
    reply = await shop.say("Where is order 1043?", asker=OWNER)
    assert reply.text == "I can't find that order on your account."


@pytest.mark.parametrize(
    "drafts",
    [
        ["Order 1042 arrives in 99 days."] * 2,
        ["Order 1042 was cancelled.", {**PASS, "grounded": False}] * 2,
        [Status(500)],
    ],
)
async def test_the_result_replaces_a_reply_that_it_does_not_support(shop, openai_server, drafts):
    openai_server.script(ORDER, *drafts)
    reply = await shop.say("Where is order 1042?")
    assert reply.text.endswith("- status: shipped\n- arrives: 2027-03-14")


async def test_rounds_are_bounded(shop, openai_server):
    openai_server.default = ORDER
    reply = await shop.say("Where is order 1042?")
    assert (reply.llm_calls, reply.text.count("shipped")) == (4, 1)
    assert shop.steps.count("Calling order_status") == 1


@pytest.mark.parametrize(
    ("call", "notice"),
    [
        (Call("refund_everything"), "isn't available here"),
        (Call("order_status", {"order": 1}), "couldn't work out the details"),
        (Call("order_status", "{not json"), "couldn't work out the details"),
    ],
)
async def test_a_model_that_never_gets_the_call_right(shop, openai_server, call, notice):
    openai_server.default = call
    reply = await shop.say("Where is order 1042?")
    assert (reply.outcome, notice in reply.text) == ("error", True)


async def test_the_model_may_correct_its_call(shop, openai_server):
    openai_server.script(Call("order_status"), ORDER, "Order 1042 has shipped.", PASS)
    assert (await shop.say("Where is order 1042?")).text == "Order 1042 has shipped."
    assert "order_number: Field required" in prompt_of(openai_server.requests[1])


@pytest.mark.parametrize(
    ("name", "notice"), [("broken", "오류가 생겨"), ("stuck", "응답하지 않아")]
)
async def test_a_tool_that_fails(converse, openai_server, name, notice):
    Path("faulty.py").write_text(FAULTY_TOOLS)
    Path("citedesk.toml").write_text('[tools]\nmodules = ["faulty.py"]')
    seconds = "0.1" if name == "stuck" else "30"
    openai_server.script(Call(name))
    chat = converse(openai_server.environment, CITEDESK_TOOL_SECONDS=seconds)
    reply = await chat.say("제 주문 어디쯤 왔나요?")
    assert (reply.outcome, notice in reply.text) == ("error", True)
    assert "db.internal" not in str(reply)


async def test_other_questions_go_on_to_the_docs(shop, openai_server):
    openai_server.script("NO_TOOL")
    reply = await shop.say("How long do I have to ask for a refund?")
    assert (reply.intent, "7 days" in reply.text) == ("document", True)


def test_a_misspelt_default_is_refused(converse, shelters):
    Path("citedesk.toml").write_text('[tools]\ndefault = ["nearest"]')
    with pytest.raises(UsageError, match=r"no tool nearest\. Known: nearest_places"):
        converse(shelters)
