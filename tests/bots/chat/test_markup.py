import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.chat.markup import render
from bots.contract import Post, SourceLink
from bots.discord.content import MARKDOWN
from bots.slack.blocks import MRKDWN, messages
from tests.standins.discord import rules as discord_rules
from tests.standins.slack import rules as slack_rules

URL = "https://help.example/a?b=1&c=2"
SLACK_URL = URL.replace("&", "&amp;")
GRID = "```\nPlan  Price\n----  -----\nPro   $9\n```"


@pytest.mark.parametrize(
    ("markdown", "on_slack", "on_discord"),
    [
        ("**a** *b* ~~c~~ `d`", "*a* _b_ ~c~ `d`", "**a** *b* ~~c~~ `d`"),
        ("## Set **up**\ntext", "*Set up*\n\ntext", "**Set up**\n\ntext"),
        (f"[docs]({URL}) [1]", f"<{SLACK_URL}|docs> [1]", f"[docs]({URL}) [1]"),
        (f"![shot]({URL})", f"<{SLACK_URL}|shot>", f"[shot]({URL})"),
        ("[here](../a.md) [x](slack://open)", "here x", "here x"),
        (f"see {URL}.", f"see <{SLACK_URL}>.", f"see <{URL}>."),
        ("https://a.example/_x_/y", "<https://a.example/_x_/y>", "<https://a.example/_x_/y>"),
        (f"&lt;{URL}", f"&lt;<{SLACK_URL}>", rf"\<<{URL}>"),
        ("redis://a C:/b", "redis://a C:/b", "redis://a C:/b"),
        (f"`{URL}`", f"`{SLACK_URL}`", f"`{URL}`"),
        ("one\ntwo", "one\ntwo", "one\ntwo"),
        ("3. a\n4. b\n   - c", "3. a\n4. b\n   • c", "3. a\n4. b\n   - c"),
        ("a < b & c_d 2 * 3", "a &lt; b &amp; c_d 2 * 3", "a < b & c_d 2 * 3"),
        (r"\*plain\*", "\u00ad*plain*", r"\*plain\*"),
        ("**7일**이내", "*7일*\u200b이내", "**7일**\u200b이내"),
        ("[1]: kept", "[1]: kept", "[1]: kept"),
        ("> a\n>\n> > b", "> a\n> \n> b", "> a\n> \n> b"),
        ("> | Plan | Price |\n> |--|--|\n> | Pro | $9 |", GRID, GRID),
        (
            "| 등급 | 기간 |\n|--|--|\n| 일반 | 7일<br>이내 |",
            "• 등급: *일반* · 기간: 7일 이내",
            "- 등급: **일반** · 기간: 7일 이내",
        ),
        (
            "> 1. Add:\n>    ```yaml\n>    a:\n>      b: <c>\n>    ```\n> 2. Save",
            "> 1. Add:\n```\na:\n  b: &lt;c&gt;\n```\n> 2. Save",
            "> 1. Add:\n```yaml\na:\n  b: <c>\n```\n> 2. Save",
        ),
        ("```\nnever closed", "```\nnever closed\n```", "```\nnever closed\n```"),
        ("", "…", "…"),
    ],
)
def test_markdown_in_each_dialect(markdown, on_slack, on_discord):
    assert render(Post(markdown), MRKDWN) == [on_slack]
    assert render(Post(markdown), MARKDOWN) == [on_discord]


def test_sources_that_read_the_same_share_a_line():
    sources = (SourceLink(1, "Refunds"), SourceLink(2, "Shipping"), SourceLink(3, "Refunds"))
    [content] = render(Post("Yes", sources=sources), MARKDOWN)
    assert content.endswith("\n[1][3] Refunds\n[2] Shipping")


def test_sources_come_last_by_number_title_and_link():
    sources = (SourceLink(1, "A <b> [c]", "https://a.example/x (1)|y"), SourceLink(2, "환불"))
    post = Post("Yes [1][2]", sources=sources, language="ko")
    url = "https://a.example/x%20%281%29%7Cy"

    assert render(post, MRKDWN) == [f"Yes [1][2]\n\n*출처*\n[1] <{url}|A &lt;b&gt; [c]>\n[2] 환불"]
    assert render(post, MARKDOWN) == [f"Yes [1][2]\n\n**출처**\n[1] [A <b> (c)]({url})\n[2] 환불"]


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("🚀 Getting started 👍🏽", f"🚀 [Getting started]({URL}) 👍🏽"),
        ("1️⃣ 환불 🇰🇷", f"1️⃣ [환불]({URL}) 🇰🇷"),
        ("Set api_key in 360° view", f"[Set api_key in 360° view]({URL})"),
        ("Slack ↔️ Jira", f"Slack ↔️ Jira <{URL}>"),
        ("The __init__ file", rf"The \_\_init\_\_ file <{URL}>"),
        ("🎉", f"🎉 <{URL}>"),
        ("", f"<{URL}>"),
    ],
)
def test_discord_masks_only_what_it_can(title, shown):
    [content] = render(Post("Yes", sources=(SourceLink(1, title, URL),)), MARKDOWN)

    assert discord_rules.broken_links(content) == []
    assert content.endswith(f"[1] {shown}")


@pytest.mark.parametrize(
    "text",
    [
        "www.other.example and a@other.example",
        "steam://run/1 discord.gg/other",
        r"\<mailto:a@other.example> \<tel:123> <tel:123>",
        "https:[](x)//other.example https:/[/other.example](x)",
        "**https:__//other.example__**",
        r"\[a\][](x)(other.example)",
        "[https://other.example](x)",
        "[`](https://other.example)`",
        "``` a `` https://other.example ```",
        "https://other.example/" + "x" * 900,
        "word " * 380 + "`" + "a " * 200 + "https://other.example`",
    ],
    ids=lambda text: text[:30],
)
def test_nothing_else_becomes_a_link(text):
    post = Post(text, sources=(SourceLink(1, "https://other.example"),))

    for message in messages(post):
        assert slack_rules.links(message) == slack_rules.links(message | {"blocks": None}) == []
    for content in render(post, MARKDOWN):
        assert discord_rules.links(content) == []


PIECES = [
    *("\n", "\n\n", " ", "    ", "> ", "- ", "1. ", "# ", "`", "``", "```", "````", "~~~", "\\"),
    *("*", "**", "_", "|", "|-|-|", "[", "](", ")", "<", ">", "&lt;", "&#96;", "<br>", "\x00"),
    *("<!channel>", "<@U1>", "<@1>", "<@&2>", "@", "here", "@everyone", "!here", URL, "\ud83d"),
    *("word ", "😀" * 700, "&" * 700, "long line " * 250, "row\n" * 300, "> " * 60, "- " * 60),
]
texts = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@settings(max_examples=200)
@given(texts, texts)
def test_any_text_gives_valid_messages_that_ping_nobody(text, title):
    post = Post(text, sources=(SourceLink(1, title, title), SourceLink(2, title, URL)))

    for message in messages(post):
        assert (list(slack_rules.problems(message)), slack_rules.pings(message)) == ([], [])
        assert message["text"].count("```") % 2 == 0
    for content in render(post, MARKDOWN):
        assert list(discord_rules.problems({"content": content})) == []
        assert content.count("```") % 2 == 0
        assert discord_rules.broken_links(content) == []


@pytest.mark.parametrize("mention", ["@everyone", "@here", "<@1>", "<@!1>", "<@&1>", "&#64;here"])
def test_discord_mentions_are_disarmed_even_without_allowed_mentions(mention):
    [content] = render(Post(f"a {mention}", sources=(SourceLink(1, mention),)), MARKDOWN)

    assert discord_rules.pings({"content": content}) == []
