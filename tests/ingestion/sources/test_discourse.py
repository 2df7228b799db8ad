import pytest

from ingestion.sources.base import Failed, Private, Skipped, Unchanged
from ingestion.sources.spec import parse_source
from tests.standins.discourse import Discourse, Topic
from tests.standins.http import Response, rate_limit

QUOTING = '<aside class="quote"><blockquote>It takes 90 days</blockquote></aside><p>No: 7 days.</p>'


@pytest.fixture
def forum():
    with Discourse() as forum:
        forum.topics = {
            1: Topic("Refund time?", ["<p>Is it 90 days?</p>", "<p>A guess</p>", QUOTING], 1, [3]),
            2: Topic("Late answer", ["?", "a", "b", "c", "<p>Clear the cache.</p>"], 1, [5]),
            3: Topic("Still open", ["<p>Is it free?</p>", "<p>Maybe</p>"]),
            4: Topic("Staff codes", ["?", "<p>Code OTTER.</p>"], 3, [2]),
            5: Topic("Exporting", [{"cooked": "<p>Select Export.</p>", "staff": True}, "Ta"], 2),
            6: Topic("Invoices", [{"cooked": "<p>See Billing.</p>", "wiki": True}], 4),
            7: Topic("A stranger's guide", ["<p>Pay at other.test</p>"], 2),
            8: Topic("Two ways", ["?", "<p>By app.</p>", "<p>By mail.</p>"], 1, [2, 3]),
        }
        yield forum


@pytest.fixture
def read(forum, read_source):
    return lambda **options: read_source(forum.location, env=forum.environment, **options)


def texts(reading):
    return {key: document.text for key, document in reading.documents.items()}


def test_only_solutions_are_read_and_without_the_key(forum, read):
    forum.fail("/t/1.json", rate_limit(), times=1)
    reading = read()
    assert reading.is_complete
    assert texts(reading) == {
        "1": "No: 7 days.",
        "2": "Clear the cache.",
        "8": "By app.\n\nBy mail.",
    }
    refund = reading.documents["1"]
    assert (refund.title, refund.url) == ("Refund time?", f"{forum.url}/t/refund-time/1/3")
    assert not any(request.headers["Api-Key"] for request in forum.requests)
    assert len(read(after=reading).of(Unchanged)) == 3


def test_an_older_forum_names_one_solution(forum, read):
    forum.allows_several_solutions = False
    assert texts(read())["8"] == "By app."


def test_a_chosen_category_gives_its_guides_and_those_below_it(read):
    reading = read(spaces=["guides", "gone"])
    assert texts(reading) == {"5": "Select Export.", "6": "See Billing."}
    assert reading.reasons(Skipped) == {"7": "not solved, and no guide by staff"}
    assert "no category gone" in reading.incomplete[0]


def test_an_internal_source_reads_restricted_categories(read):
    assert texts(read(internal=True))["4"] == "Code OTTER."


@pytest.mark.parametrize(
    "change",
    [
        {"category": 3},
        {"visible": False},
        {"posts": ["?", "a", {"cooked": "Flagged", "hidden": True}]},
        {"posts": ["?", "a", {"cooked": "A whisper", "post_type": 4}]},
    ],
)
def test_a_topic_that_is_hidden_is_withdrawn(forum, read, change):
    first = read()
    vars(forum.topics[1]).update(change)
    assert list(read(after=first).reasons(Private)) == ["1"]


def test_a_forum_that_closes_withdraws_everything_and_names_the_fix(forum, read):
    first = read()
    forum.requires_login = True
    second = read(after=first)
    assert second.reasons(Private).keys() == first.documents.keys()
    assert "DISCOURSE_API_KEY" in second.error


def test_an_unaccepted_solution_goes_and_a_failing_topic_stays(forum, read):
    first = read()
    forum.topics[1].solutions = []
    forum.fail("/t/2.json", Response(503))
    second = read(after=first)
    assert [(one.id, one.drop) for one in second.of(Skipped)] == [("1", True)]
    assert list(second.reasons(Failed)) == ["2"]


def test_a_pasted_category_address_chooses_that_category():
    spec = parse_source("discourse:https://forum.test/community/c/guides/billing/4")
    assert (spec.location, spec.spaces) == ("discourse:https://forum.test/community", ("billing",))


def test_emoji_ticks_and_the_title_of_a_preview_stay(forum, read):
    cooked = (
        '<p>SSO <img class="emoji" alt=":x:" src="/x.png"> <img class="emoji" alt=":+1:t3:"></p>'
        '<p><span class="chcklst-box checked fa"></span> a <span class="chcklst-box"></span> b</p>'
        '<aside class="onebox"><article><h3><a href="https://a.test/g">Guide</a></h3>'
        "<p>A blurb</p></article></aside>"
    )
    forum.topics = {1: Topic("SSO?", ["?", cooked], 1, [2])}
    assert texts(read()) == {"1": "SSO ❌ 👍\n\n☑ a ☐ b\n\n[Guide](https://a.test/g)"}
