import cProfile
import pstats

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.formats.content import Unreadable, links_from
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.html.page import Page

URL = "https://example.com/docs/page"
ARTICLE = "<h1>Refunds</h1><p>A refund reaches your card within seven days of our reply.</p>"
MENU = '<a href="/a">Pricing</a> <a href="/b">Careers</a>'


def convert(markup):
    return fragment_to_markdown(markup, links_from(URL))


def read(body, title="Acme"):
    return Page(f"<html><head><title>{title}</title></head><body>{body}".encode(), URL).content()


@pytest.mark.parametrize(
    "body",
    [
        f"<header>Acme</header><div>{MENU}</div><main>"
        f"<nav>{MENU}</nav>{ARTICLE}</main><p>© Acme</p>",
        '<header>Acme</header><div class="with-sidebar">'
        f"<aside>{MENU}</aside>{ARTICLE}</div><footer>©</footer>",
        f'<div id="nav">{MENU}</div><div>{ARTICLE}</div><div class="site-footer">© Acme</div>',
        '<article><ol class="breadcrumbs"><li>Home</li></ol><header>'
        f"</header>{ARTICLE}<footer>Edit</footer></article>",
        f'{ARTICLE}<div class="cookie-banner">We use cookies</div>'
        '<div role="dialog"><input type="password"></div>',
        f'<div class="tagline">Fast!</div><div class="menu">Search {MENU}</div>{ARTICLE}',
        f"<main><div>{MENU}</div><div><p>{MENU}</p>{ARTICLE}</div></main>",
        f"<main>{ARTICLE}<div><h3>Was this article helpful?</h3><b>Yes</b> <b>No</b></div></main>",
        f"<main>{ARTICLE}<section><p>이 문서가 도움이 되었나요?</p><p>예</p></section></main>",
        f"<main>{ARTICLE}<div><h2>Related articles</h2><p>{MENU}</p></div></main>",
        f'<main>{ARTICLE}<p><a href="/edit"><i></i> Edit this page</a></p></main>',
    ],
)
def test_only_the_article_is_kept(body):
    content = read(body)
    assert content.title == "Refunds"
    assert (
        content.text
        == "# Refunds {#}\n\nA refund reaches your card within seven days of our reply."
    )


def test_content_that_only_looks_like_chrome_is_kept():
    text = read(
        f'<main>{ARTICLE}<aside class="warning">It is final.</aside>'
        '<section class="share-settings"><p>Share a link.</p></section>'
        '<div id="pagination"><h2>Pagination</h2><p>Use a cursor.</p></div></main>'
    ).text
    assert all(part in text for part in ("\n\nIt is final.\n\n", "Share a link.", "Use a cursor."))


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ('<p>Click <a href="/e">Edit this page</a> first.</p>', "Edit this page"),
        ("<p><b>Was this helpful?</b> appears below each answer.</p>", "Was this helpful?"),
        ("<div><h2>Table of contents</h2><p>Turn it on in Settings.</p></div>", "Table of"),
        ('<p>Open the <span class="menu">File</span> menu.</p>', "File"),
    ],
)
def test_an_article_about_a_theme_s_widgets_keeps_their_names(markup, kept):
    assert kept in read(ARTICLE + markup).text


def test_a_title_outside_the_articles_body_is_found():
    body = "<header><h1>Acme</h1></header><h1>Fees - EU</h1>"
    body += '<div class="article-body">None at all, ever.</div>'
    assert read(body, title="Fees - EU | Acme").title == "Fees - EU"


CASES = {
    "button": ("<ol><li>Click <button>Copy</button>.</li></ol>", "1. Click Copy."),
    "icon": (
        '<p>Tap <img alt="Share" src="a.png"> then wait.</p><img alt="A screenshot">',
        "Tap Share then wait.",
    ),
    "hidden": ('<p hidden>a</p><p style="display: none">b</p><i class="sr-only">c</i>d', "d"),
    "accordion": (
        '<button aria-controls="x">Why?</button><div id="x" hidden>Because.</div>',
        "Why?\n\nBecause.",
    ),
    "details": ("<details><summary>Why?</summary>Because.</details>", "**Why?**\n\nBecause."),
    "tabs": (
        '<ul role="tablist"><li role="tab">Mac</li><li role="tab">PC</li></ul>'
        '<div><div role="tabpanel">Drag.</div><div role="tabpanel" hidden>Run.</div></div>',
        "**Mac**\n\nDrag.\n\n**PC**\n\nRun.",
    ),
    "callout": (
        '<div class="admonition"><h5>warning</h5><p>Final.</p></div>',
        "**Warning**\n\nFinal.",
    ),
    "anchors": (
        '<h2 id="a">A<a href="#a">¶</a></h2><section id="b">'
        '<h2>B</h2></section><a name="c"></a><h3>C</h3>',
        "## A {#a}\n\n## B {#b}\n\n### C {#c}",
    ),
    "code": (
        '<div class="language-sh"><pre><span class="token-line">a  `b`<br></span><div># c</div>'
        "</pre><button>Copy</button></div>",
        "```sh\na  `b`\n# c\n```",
    ),
    "text stays text": ("<p># 1 my_id 2*3</p>", "\\# 1 my_id 2\\*3"),
    "links": (
        '<a href="../a b">A</a> <a href="javascript:go()">B</a>',
        "[A](https://example.com/a%20b) B",
    ),
    "merged cells": (
        '<table><tr><th rowspan="2">Plan</th><th colspan="2">Price</th></tr>'
        "<tr><th>EU</th><th>US</th></tr>"
        '<tr><td rowspan="2">Pro</td><td><p>€5</p><p>net</p></td><td>$6</td>'
        '</tr><tr><td colspan="2">a|b</td></tr></table>',
        "| Plan | Price EU | Price US |\n| --- | --- | --- |\n"
        "| Pro | €5 net | $6 |\n| Pro | a\\|b | a\\|b |",
    ),
    "layout table": ("<table><tr><td><h2>A</h2><p>b</p></td></tr></table>", "## A {#}\n\nb"),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.values(), ids=CASES)
def test_what_a_reader_can_see_is_kept(markup, expected):
    assert convert(markup) == expected


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Sign in to Acme", "<form><input name='email'><button>Next</button></form>", "login page"),
        ("Acme", "<p>로그인이 필요합니다.</p>", "login page"),
        ("Just a moment...", "<p>Checking your browser.</p>", "error page"),
        ("Acme", "<div id='app'>Loading…</div><script src='a.js'></script>", "needs JavaScript"),
        ("Acme", "<div>" * 400 + "Deep", "nested"),
        ("Acme", "<table>" + f"<tr><td colspan=99>{'x' * 9000}<td>y" * 2, "too large"),
    ],
    ids=range(6),
)
def test_a_page_that_is_no_article_is_refused_with_the_reason(title, body, reason):
    with pytest.raises(Unreadable, match=reason):
        read(body, title)


@pytest.mark.parametrize("title", ["Log in with Google", "404 error pages", "Error", "로그인 방법"])
def test_an_article_about_logins_or_errors_is_read(title):
    assert (
        read(f"<h1>{title}</h1><p>{'Open the menu and choose it. ' * 12}</p>", title).title == title
    )


def test_a_charset_in_the_page_is_used():
    markup = '<meta charset="shift_jis"><p>返金は七日以内</p>'
    assert Page(markup.encode("shift_jis")).content().text == "返金は七日以内"


SPANS = st.tuples(st.integers(0, 4), st.integers(0, 4))


@given(st.lists(st.lists(SPANS, min_size=2, max_size=4), min_size=2, max_size=4))
def test_every_table_comes_out_rectangular(rows):
    cells = ("".join(f"<td rowspan={r} colspan={c}>x" for r, c in row) for row in rows)
    lines = convert(f"<table><tr>{'<tr>'.join(cells)}</table>").split("\n")
    assert len(lines) == len(rows) + 1 and len({line.count("|") for line in lines}) == 1


def test_numbered_items_count_on_and_indent_what_they_hold():
    markup = '<ol start="9"><li>a</li><li></li><li><p>b</p><ol><li>c<li>d</ol></li></ol><ol><li>e'
    assert convert(markup) == "9. a\n11. b\n\n    1. c\n    2. d\n\n1. e"


@pytest.mark.parametrize(
    ("start", "item"),
    [("<ol>", "<li>a"), ("<table>", "<tr><td>a<td>b"), ("<table><tr><td>a<tr>", "<td>b")],
    ids=["long list", "long table", "wide table"],
)
def test_the_work_grows_in_step_with_the_page(start, item):
    def calls(items):
        profile = cProfile.Profile()
        profile.runcall(convert, start + item * items)
        return pstats.Stats(profile).total_calls

    assert calls(400) < 4.5 * calls(100)
