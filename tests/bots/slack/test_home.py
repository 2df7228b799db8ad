import pytest

from bots.contract import Post
from bots.slack.manifest import manifest
from tests.standins.adapters import RecordingInbox, listening
from tests.standins.chat import until


class Welcoming(RecordingInbox):
    async def home(self, place, person):
        return Post(f"Hello, {person.id} @here")

    async def suggestions(self, place):
        return [f"Question {n}?" for n in range(6)]


async def test_each_person_gets_a_home_of_their_own_whose_buttons_ask(slack):
    async with listening(slack, inbox := Welcoming()):
        homes = [await slack.home(user=user) for user in (slack.USER, slack.STAFF)]
        await slack.click_at_home("ask_suggested")
        [command] = await until(lambda: inbox.commands)
        await command.respond(Post("Asked"))

    assert [slack.STAFF in home.text for home in homes] == [False, True]
    assert homes[0].pings == []
    assert (command.name, command.argument, command.person.id) == ("ask", "Question 3?", slack.USER)
    assert (command.place.channel_id, command.place.direct) == (homes[0].channel, True)


async def test_an_agent_gets_slacks_own_prompts(slack):
    slack.scopes = set(manifest(agent=True)["oauth_config"]["scopes"]["bot"])
    async with listening(slack, Welcoming()):
        await slack.open_app("messages")
        [prompts] = (await until(lambda: slack.prompts)).values()

    assert prompts == [f"Question {n}?" for n in range(4)]


def test_guests_are_shut_out_only_on_request():
    assert "agent_view" not in manifest()["features"]
    assert "agent_view" in manifest(agent=True)["features"]


@pytest.mark.parametrize(
    ("name", "handle"),
    [
        ("Mossy", "Mossy"),
        ("Café Helper!", "Cafe-Helper"),
        ("모시", "citedesk"),
        ("모시 Mossy", "Mossy"),
    ],
)
def test_the_app_has_the_name_and_the_bot_user_a_latin_form_of_it(name, handle):
    app = manifest(name)
    assert app["display_information"]["name"] == name
    assert app["features"]["bot_user"]["display_name"] == handle
