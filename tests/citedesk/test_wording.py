"""`[bot]`: the name, the introduction, and phrases of the operator's own."""

import asyncio
import json
import tomllib
from pathlib import Path

import pytest

from citedesk.settings import load_settings
from citedesk.settings.config_file import read_wording
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.introduction import build_introduction
from rag.errors import UsageError
from rag.exchange import Question
from rag.routing.introduction import Introduction
from rag.text.catalogue import catalogue, say

MOSSY = '[bot]\nname = "Mossy"\ncompany = "Mossbird"\n'
UNCOVERED = "Do you offer a student discount on espresso grinders?"


def configure(text, name="citedesk.toml"):
    Path(name).write_text(text, "utf-8")
    return Path(name)


def answerer_with(settings, index, text, name="citedesk.toml"):
    return build_answerer(settings.model_copy(update={"config": configure(text, name)}), index)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('en.not_fuond = "x"', "not_fuond: there is no such key. Did you mean not_found?"),
        ('korean.hello = "x"', "korean: there is no such language. Did you mean ko?"),
        ('en-US.hello = "x"', "Did you mean en?"),
        ('hello = "x"', r"such as \[bot.wording.en\]"),
        ('en.too_long = "{limt}"', "no placeholder {limt}. Did you mean {limit}?"),
        ('en.too_long = "{limit.__class__}"', "no placeholder {limit.__class__}"),
        ('en.tool_failed = "{name[0]}"', r"no placeholder {name\[0\]}"),
        ('en.too_long = "{limit:{limit.real}}"', "cannot be filled in"),
        ('en.team_away = "{at:%H {at.tzinfo}}"', "cannot be filled in"),
        ('en.too_long = "{limit:>99999999}"', "cannot be filled in"),
        ('en.too_long = "{limit!r}"', "cannot be filled in"),
        ('en.hello = "{}"', "no placeholder {}"),
        ('en.hello = "a { b"', "hello: a brace"),
        ('en.hello = "a } b"', "hello: a brace"),
        ('en.hello = "{company}"', "needs `company`"),
        ('en.hello = " "', "hello: it is empty"),
        ("en.hello = 3", "wording.en.hello"),
    ],
)
def test_a_mistake_is_named(line, named):
    with pytest.raises(UsageError, match=named):
        read_wording(configure(f"[bot.wording]\n{line}"))


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_listed_phrases_can_be_pasted_back(cli, language):
    listed = cli("wording", "--language", language).out
    replaced = read_wording(configure(MOSSY + listed)).replaced
    assert replaced == {key: {language: each[language]} for key, each in catalogue().items()}
    assert "not_found" in tomllib.loads(cli("wording", "couldn't find").out)["bot"]["wording"]["en"]


def test_phrases_are_listed_by_a_languages_name_too(cli):
    assert cli("wording", "--language", "Korean").out.startswith("[bot.wording.ko]")


def test_a_phrase_is_replaced_in_its_language_and_where_english_stands_in():
    own = MOSSY + '[bot.wording.en]\nbusy = "{name} {{busy}}"\nfile_empty = "{name}: {company}"'
    with read_wording(configure(own)).in_use():
        assert say("busy", "en") == say("busy", "it") == "Mossy {busy}"
        assert say("busy", "ko") == catalogue()["busy"]["ko"]
        assert say("file_empty", "en", name="a.log") == "a.log: Mossbird"
    assert say("busy", "en") == catalogue()["busy"]["en"]


async def test_two_answerers_keep_their_own_wording(indexed_sample, sample_index):
    own = '[bot.wording.en]\nnot_found = "Write to us."\nhello = "Howdy"'
    ours = answerer_with(indexed_sample, sample_index, MOSSY + own)
    plain = answerer_with(indexed_sample, sample_index, "", "other.toml")

    asked = [bot.answer(Question(text)) for text in (UNCOVERED, "hi") for bot in (ours, plain)]
    missed, plainly_missed, hello, plain_hello = await asyncio.gather(*asked)

    assert (missed.outcome, "Write to us." in missed.text) == ("not_found", True)
    assert "Write to us." not in plainly_missed.text
    assert (hello.text, plain_hello.text) == ("Howdy", say("hello", "en"))


async def test_it_introduces_itself_and_answers_what_it_suggests(indexed_sample, sample_index):
    bot = answerer_with(indexed_sample, sample_index, MOSSY)
    titles = {entry.title for entry in sample_index.view().documents().values()}

    for text in ("hi", "안녕하세요", "what can you do?"):
        said = (await bot.answer(Question(text))).text
        assert "Mossy" in said and "Mossbird" in said
    assert sum(f"“{title}”" in said for title in titles) == 4
    assert "sums" not in said
    suggested = build_introduction(indexed_sample, sample_index).suggestions()
    picky = Introduction(sample_index, answers=lambda question: question != suggested[0])
    assert len(suggested) == len(picky.suggestions()) == 4
    assert suggested[0] not in picky.suggestions()
    for question in suggested:
        assert (await bot.answer(Question(question))).citations, question


def test_it_names_no_internal_page_and_invites_only_what_it_can_search(index_pages, cli):
    index_pages({"refunds.md": "# Refunds\n\nYou can get your money back within 30 days."})
    index = index_pages({"plan.md": "# Layoffs\n\nThe plan is secret."}, "team", internal=True)
    introduction = build_answerer(load_settings(), index).parts.introduction
    configure(MOSSY)

    assert "Refunds" in (said := introduction.abilities("en")) and "Layoffs" not in said
    assert "English" in introduction.hello("ko")
    assert "English" not in introduction.hello("ko", translates=True)
    assert (greeting := cli("chat").out).isascii() and "Mossy" in greeting
    assert "Mossy" in json.loads(cli("ask", "--json", "hello").out)["text"]


def test_doctor_names_a_fault_of_the_bot_table_once_and_as_the_bots(cli):
    Path("citedesk.toml").write_text('[bot]\nnmae = "Moss"\n', "utf-8")
    [line] = [line for line in cli("doctor").out.splitlines() if "nmae" in line]
    assert "Bot" in line and "Channels" not in line
