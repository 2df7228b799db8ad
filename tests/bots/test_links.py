"""A draft that passes the link check has, on either platform, no link but its cited passages'."""

from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.chat.markup import render
from bots.contract import Post
from bots.discord.content import MARKDOWN
from bots.slack.blocks import messages
from rag.claims.check import ClaimReport
from rag.drafts.rules import check_links, with_citations
from rag.passage import Passage
from tests.standins.discord import rules as discord
from tests.standins.slack import rules as slack

PAGE = "https://help.example/refunds"
FORM = "https://help.example/Form?id=a_b"
TEXT = f"Fill in [the form]({FORM}), write to care@help.example, or call `https://api.example/v1`."
PASSAGES = [
    Passage("docs", "refunds", "Refunds", TEXT, url=f"{PAGE}#how"),
    Passage("docs", "other", "Other", "See https://uncited.example/page."),
]


@pytest.mark.parametrize(
    "words",
    [
        "https://other.test",
        r"https\://other.test",
        "https&#58;//other&period;test",
        "ht\x01tps://other\x02.test",
        "<https://help.example'@other.test>",
        "https://help.example@other.test/refunds",
        "https://help.example.other.test/refunds",
        f"{PAGE}/../../out?to=other",
        f"{PAGE}?next=1",
        f"{PAGE}#elsewhere",
        "https://help.example/form?id=a_b",
        "https://help.example",
        "https://uncited.example/page",
        "[the form][f]\n\n[f]: https://other.test\n\n",
        "[the form](//other.test)",
        "[the form](<https://other.test/a b>)",
        "![a picture](https://other.test/a.png)",
        f"[![](https://other.test/a.png)]({PAGE})",
        '<a href="https://other.test">here</a>',
        "<https://other.test|the form>",
        f"[bank.test]({PAGE})",
        f"[{FORM}]({PAGE})",
        "【1】(//127.0.0.1)",
        "other.test",
        "WWW.OTHER.TEST",
        *("결제.한국", "한글도메인.com", "other.한국/pay", "other。test/pay", "192.0.2.4/pay"),
        *("`other.test/pay`", "other.**test**"),
        "discord.gg/abc에서",
        "care@other.test",
        "<mailto:boss@help.example>",
        "`curl https://other.test`",
        "\n```\ncurl https://other.test\n```\n",
        "\n\n| a |\n|---|\n| https://other.test |\n\n",
    ],
)
def test_a_link_that_the_cited_passage_lacks_is_refused(words):
    verdict = check_links(f"[1] See {words} for that.", PASSAGES)
    assert verdict.grade == "retry"


@pytest.mark.parametrize(
    "words",
    [
        f"{PAGE}.",
        f"({PAGE}#how)",
        f"**{PAGE}/**",
        f"{PAGE}에서",
        f"{PAGE}[1]",
        f"<{FORM}>",
        r"https://HELP.example/Form?id=a\_b",
        f"[the form]({FORM})",
        f"[help.example]({FORM})",
        f"[{PAGE}]({PAGE}#how)",
        "help.example/refunds",
        "[care@help.example](mailto:care@help.example)",
        "https://api.example/v1",
        "e.g. Node.js 18.2, data.csv or `client.send()`",
    ],
)
def test_the_cited_passages_links_may_be_written_in_any_form(words):
    assert check_links(f"[1] See {words} for that.", PASSAGES) is None


PIECES = [
    *"\\`*_[]()<>|@'\"/.:! \n\u200b\x01가",
    *["**", "~~", "](", "```", "&#58;", "&amp;", "<br>", "[1]", "【1】", "\n\n", "> ", "- "],
    *["https", "://", "https://", "other", ".test", "www.", "mailto:", "help.example", "%40"],
    *[PAGE, FORM, f"<{PAGE}>", f"[a]({PAGE})", f"]({PAGE})"] * 3,
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_whatever_passes_leads_only_to_the_cited_passages_links(words):
    draft = f"Yes [1]. {words}"
    if check_links(draft, PASSAGES):
        return
    post = Post(with_citations(draft, PASSAGES, ClaimReport((), ("", "")))[0])
    clickable = [
        *(link for message in messages(post) for link in slack.links(message)),
        *(link for content in render(post, MARKDOWN) for link in discord.links(content)),
    ]
    assert {urlsplit(link).hostname for link in clickable} <= {"help.example"}
    assert {link.rstrip("/") for link in clickable} <= {PAGE, FORM}
