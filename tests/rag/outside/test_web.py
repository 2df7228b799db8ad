import pytest

from rag.outside.web import Searxng, Tavily
from rag.remote import Remote, RemoteError
from tests.standins.http import HANG, Response, rate_limit
from tests.standins.lookups import TAVILY_KEY


async def test_tavily_gives_three_results(tavily):
    for n in range(5):
        tavily.add(f"https://tea.example/{n}", f"Page {n}", "녹차는 70도에서 우립니다.")
    passages = await Tavily(tavily.url, TAVILY_KEY, ["tea.example"]).search("녹차 " * 300)
    assert [(p.source, p.title) for p in passages] == [("web", f"Page {n}") for n in range(3)]
    assert tavily.queries[0]["include_domains"] == ["tea.example"]


async def test_only_readable_results_on_listed_domains_count(searxng):
    for url in ("https://nottea.example/", "ftp://tea.example/", "https://tea.example.org/", None):
        searxng.add(url, "Elsewhere", "Text")
    searxng.add("https://tea.example/empty", "Empty", None)
    searxng.add("https://docs.tea.example/a (b)", None, "Text")
    (passage,) = await Searxng(searxng.url, ["tea.example"]).search("!!g brewing")
    assert (passage.title, passage.url) == (
        "docs.tea.example",
        "https://docs.tea.example/a%20%28b%29",
    )
    assert searxng.queries[0]["q"] == "g brewing site:tea.example"


@pytest.mark.parametrize("fault", [rate_limit(0), Response(502)])
async def test_a_passing_fault_is_tried_again_once(tavily, fault):
    tavily.add("https://tea.example/", "Tea", "Text")
    search = Tavily(tavily.url, TAVILY_KEY).search
    tavily.fail("", fault, times=1)
    assert len(await search("tea")) == 1
    tavily.fail("", fault)
    with pytest.raises(RemoteError, match=str(fault.status)):
        await search("tea")
    assert len(tavily.queries) == 4


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Response(401), "Check TAVILY_API_KEY"),
        (rate_limit(60), "rate limit"),
        (Response(432), "usage limit"),
        (Response(body=""), "not the expected JSON"),
        (Response(body='{"results": null}'), "not the expected JSON"),
    ],
)
async def test_faults_name_their_cause(tavily, fault, cause):
    tavily.fail("", fault, times=1)
    with pytest.raises(RemoteError, match=cause):
        await Tavily(tavily.url, TAVILY_KEY).search("tea")


async def test_searxng_faults_name_their_cause(searxng):
    searxng.unresponsive = [["engine", "too many requests"]]
    with pytest.raises(RemoteError, match="engines did not answer"):
        await Searxng(searxng.url).search("tea")
    searxng.json_enabled = False
    with pytest.raises(RemoteError, match=r"search\.formats"):
        await Searxng(searxng.url).search("tea")


async def test_a_silent_server_is_given_up_on(searxng):
    searxng.fail("", HANG, times=1)
    with pytest.raises(RemoteError, match="did not answer within"):
        await Remote("SearXNG", searxng.url, seconds=0.1).fetch("/search", dict)
