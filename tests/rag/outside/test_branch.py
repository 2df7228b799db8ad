"""Outside answers through the whole graph."""

import asyncio
import re

import pytest

from rag.errors import UsageError
from rag.exchange import Turn
from rag.outside import decisions
from tests.standins.chat import until
from tests.standins.http import HANG, Response, as_json, rate_limit
from tests.standins.openai import Status, prompt_of

PASS = {"grounded": True, "relevant": True, "reason": ""}
TOWER = "How tall is the Eiffel Tower?"
TOWER_KO = "에펠탑 높이는 얼마인가요?"
TOWER_URL = "https://towers.example/eiffel"
RETRIES = "In the kettlepy repo, how many times does send_with_retry try?"
KETTLE = {
    "README.md": "# kettlepy\n\nA Python client for smart kettles.",
    "kettlepy/retry.py": "def send_with_retry(command):\n"
    '    """Tries 5 times before giving up."""\n'
    "    for attempt in range(5):\n        send(command)\n",
}


class Model:
    """Answers by what it is asked for, and finds nothing in the help center."""

    def __init__(self, server):
        self.environment, server.default = server.environment, self
        self.rating = {"certainty": 40, "answer": "About 300 metres."}
        self.repository = "acme/kettlepy"
        self.drafts = {}
        """For a phrase in a passage, the draft to write from it."""

    def __call__(self, request):
        prompt = prompt_of(request)
        replies = {
            '"certainty"': self.rating,
            '"keywords"': {"keywords": "kettlepy"},
            '"repository"': {"repository": self.repository},
            "Translate the question": {"question": "How many times does it retry?"},
            '"grounded"': PASS,
            "<tried>": "height of a tower",
        }
        for cue, reply in replies.items():
            if cue in prompt:
                return reply
        for number, text in re.findall(r'<passage n="(\d+)">(.*?)</passage>', prompt, re.DOTALL):
            for phrase, draft in self.drafts.items():
                if phrase in text:
                    return f"{draft} [{number}]"
        return "NOT_ENOUGH"


@pytest.fixture
def model(openai_server):
    return Model(openai_server)


@pytest.fixture
def web(tavily):
    tavily.add("https://towers.example/pisa", "Pisa", "The tower of Pisa leans.")
    tavily.add(TOWER_URL, "Eiffel Tower", "The Eiffel Tower is 330 metres tall.")
    return tavily


@pytest.fixture
def kettle(github):
    github.add("acme/kettlepy", KETTLE, default_branch="trunk", description="Kettle client")
    return github


def downloads(github):
    return len(github.downloads.requests)


async def test_it_is_off_by_default_and_a_channel_can_differ(converse, web):
    assert (await converse(web.environment).say(TOWER)).outcome != "answered"
    chat = converse(web.environment, CITEDESK_OUTSIDE="web")
    assert (await chat.say(TOWER, outside=frozenset())).outcome != "answered"
    assert (await chat.say("How long do I have to ask for a refund?")).intent == "document"
    assert web.requests == []
    assert (await converse(web.environment).say(TOWER, outside=frozenset({"web"}))).intent == "web"


def test_web_needs_a_search_service(converse):
    with pytest.raises(UsageError, match="TAVILY_API_KEY or SEARXNG_URL"):
        converse(CITEDESK_OUTSIDE="web")


@pytest.mark.parametrize(
    ("question", "certainty", "threshold", "label"),
    [(TOWER, 100, "", "has no source to cite"), (TOWER_KO, "90%", "90", "인용할 출처가 없습니다")],
)
async def test_a_certain_model_answers(converse, model, question, certainty, threshold, label):
    model.rating = {"certainty": certainty, "answer": "330 m."}
    chat = converse(
        model.environment, CITEDESK_OUTSIDE="direct", CITEDESK_DIRECT_THRESHOLD=threshold
    )
    reply = await chat.say(question)
    assert (reply.intent, reply.citations, reply.sure) == ("direct", (), False)
    assert reply.text.endswith(f"{label}.*\n\n330 m.")


@pytest.mark.parametrize(
    "rating",
    [
        {"certainty": 99, "answer": "Tall."},
        {"certainty": 1000, "answer": "Tall."},
        {"certainty": "very", "answer": "Tall."},
        {"certainty": 100, "answer": ""},
        {"certainty": 100, "answer": "See https://invented.example"},
        "I am 100 percent sure.",
    ],
)
async def test_an_unsure_model_reads_the_web(converse, model, web, rating):
    model.rating, model.drafts = rating, {"330 metres": "The Eiffel Tower is 330 metres tall."}
    chat = converse(model.environment, web.environment, CITEDESK_OUTSIDE="direct,web")
    reply = await chat.say(TOWER)
    assert reply.text.startswith("*Not from the help center")
    assert reply.text.endswith("330 metres tall. [1]")
    assert [citation.passage.url for citation in reply.citations] == [TOWER_URL]
    assert "Searching the web" in chat.steps


@pytest.mark.parametrize("fault", ["lies", "down"])
async def test_an_excerpt_replaces_a_failing_model(converse, model, web, fault):
    model.drafts = {"330 metres": "The Eiffel Tower is 999 metres tall."}
    model.rating = Status(500) if fault == "down" else model.rating
    chat = converse(model.environment, web.environment, CITEDESK_OUTSIDE="direct,web")
    reply = await chat.say(TOWER)
    assert "> The Eiffel Tower is 330 metres tall." in reply.text
    assert reply.llm_calls <= 10


async def test_without_a_model_in_korean(converse, searxng):
    searxng.add("https://towers.example/pisa", "피사의 사탑", "피사의 사탑은 기울어져 있습니다.")
    searxng.add(TOWER_URL, "에펠탑", "에펠탑의 높이는 330미터입니다.")
    chat = converse(searxng.environment, CITEDESK_OUTSIDE="direct,web,github")
    reply = await chat.say(TOWER_KO)
    assert reply.text.startswith("*도움말 센터의 내용이 아닙니다")
    assert [citation.passage.url for citation in reply.citations] == [TOWER_URL]
    assert "웹을 검색하는 중" in chat.steps


async def test_results_that_are_missing_or_not_enough_leave_the_notice(converse, model, web):
    notice = await converse(model.environment).say(TOWER)
    for _ in ("not enough", "missing"):
        reply = await converse(model.environment, web.environment, CITEDESK_OUTSIDE="web").say(
            TOWER
        )
        assert (reply.outcome, reply.text) == (notice.outcome, notice.text)
        web.results.clear()


@pytest.mark.parametrize("fault", [rate_limit(60), Response(500), Response(200, "")])
async def test_a_broken_search_is_an_error(converse, web, fault):
    web.fail("", fault)
    reply = await converse(web.environment, CITEDESK_OUTSIDE="web").say(TOWER)
    assert (reply.outcome, "can't search the web" in reply.text) == ("error", True)


async def test_only_peoples_words_are_searched_for(converse, model, web, index_pages):
    page = {"plan.md": "# Launch plan\n\nThe launch venue is Zanzibar Hall."}
    model.drafts = {"Zanzibar": "The launch venue is Zanzibar Hall."}
    index = index_pages(page, source="staff", internal=True)
    chat = converse(model.environment, web.environment, CITEDESK_OUTSIDE="web", index=index)
    staff = {"internal_sources": frozenset({"staff"})}
    assert "Zanzibar" in (await chat.say("What is the launch venue?", **staff)).text
    model.drafts = {}
    await chat.say("and how tall is it?", **staff)
    assert [q["query"] for q in web.queries] == ["What is the launch venue? and how tall is it?"]


async def test_a_repository_is_indexed_once_and_apart(converse, model, web, kettle, sample_index):
    web.add("https://github.com/acme/kettlepy/issues/4", "An issue", "It gives up too early.")
    model.drafts = {"range(5)": "send_with_retry tries 5 times."}
    environments = model.environment, web.environment, kettle.environment
    chat, revision = (
        converse(*environments, CITEDESK_OUTSIDE="web,github"),
        sample_index.view().revision,
    )
    reply = await chat.say(RETRIES)
    assert reply.text.endswith(
        "GitHub repository acme/kettlepy.*\n\nsend_with_retry tries 5 times. [1]"
    )
    assert "/acme/kettlepy/blob/trunk/kettlepy/retry.py" in reply.citations[0].passage.url
    assert "Reading and indexing acme/kettlepy" in chat.steps
    assert "/search/repositories" not in kettle.paths

    restarted = converse(model.environment, kettle.environment, CITEDESK_OUTSIDE="github")
    reply = await restarted.say("kettlepy 저장소에서 재시도는 몇 번 하나요?")
    assert reply.text.startswith("*도움말 센터의 내용이 아닙니다. GitHub 저장소 acme/kettlepy")
    assert (downloads(kettle), sample_index.view().revision) == (1, revision)


async def test_private_and_unlisted_repositories_are_not_read(converse, model, kettle):
    kettle.add("shop/kettlepy", KETTLE, private=True)
    limits = {"CITEDESK_GITHUB_OWNERS": "shop", "GITHUB_TOKEN": kettle.TOKEN}
    chat = converse(model.environment, kettle.environment, limits, CITEDESK_OUTSIDE="github")
    reply = await chat.say("How is retry implemented in shop/kettlepy and acme/kettlepy?")
    assert (reply.outcome in ("not_found", "out_of_scope"), downloads(kettle)) == (True, 0)
    assert kettle.requests[-1].query["q"] == "kettlepy is:public user:shop"


async def test_the_model_may_turn_every_repository_down(converse, model, kettle):
    model.repository = None
    reply = await converse(model.environment, kettle.environment, CITEDESK_OUTSIDE="github").say(
        TOWER
    )
    assert (reply.intent != "web", downloads(kettle)) == (True, 0)
    assert "/search/repositories" in kettle.paths


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("/search", as_json({"message": "API rate limit exceeded"}, 403)),
        ("/search", Response(200, "{}")),
        ("/tarball", Response(200, "not an archive")),
    ],
)
async def test_a_broken_github_is_an_error(converse, kettle, path, fault):
    kettle.fail(path, fault)
    reply = await converse(kettle.environment, CITEDESK_OUTSIDE="github").say(RETRIES)
    assert (reply.outcome, "can't read GitHub" in reply.text) == ("error", True)


async def test_other_questions_are_answered_during_the_job(converse, kettle):
    kettle.fail("/tarball", HANG)
    chat = converse(kettle.environment, CITEDESK_OUTSIDE="github")
    job = asyncio.create_task(chat.say(RETRIES))
    await until(lambda: job.done() or any("/tarball" in path for path in kettle.paths))
    assert "7 days" in (await chat.say("How long do I have to ask for a refund?")).text
    assert job.cancel()
    await asyncio.wait([job])


async def test_the_job_has_its_own_deadline(converse, kettle):
    chat = converse(
        kettle.environment, CITEDESK_OUTSIDE="github", CITEDESK_REPOSITORY_SECONDS="0.05"
    )
    reply = await chat.say(RETRIES)
    assert (reply.outcome, "took too long" in reply.text) == ("error", True)


def test_a_discount_code_is_not_code():
    assert not any(map(decisions.is_about_code, ["My discount code fails", "할인 코드가 안 돼요"]))


@pytest.mark.parametrize("own", [True, False])
async def test_only_the_askers_own_words_reach_the_search_engine(converse, web, own):
    chat = converse(web.environment, CITEDESK_OUTSIDE="web")
    chat.history = (Turn("user", "How old is the tower of Pisa?", own),)
    reply = await chat.say("And what about the Eiffel Tower?")
    assert (reply.intent, reply.off_topic) == ("web", True)
    assert ("Pisa" in str(web.requests)) == own
