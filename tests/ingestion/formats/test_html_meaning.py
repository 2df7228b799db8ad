"""A passage says what the page shows a visitor."""

import pytest

from ingestion.formats.confluence import storage_to_html
from ingestion.formats.content import links_from
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.html.page import Page


def convert(markup):
    return fragment_to_markdown(markup, links_from("https://example.com/docs/page"))


def table(cell):
    return f"<table><tr><th>Feature<th>Basic<tr><td>Exports<td>{cell}</table>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$25<sup>2</sup> a day, 10<sup>3</sup> m<sub>2</sub>", "$25² a day, 10³ m₂"),
        ('$25<span style="vertical-align: super">2</span>', "$25²"),
        ("<del>$8</del> <strike>$9</strike> <s>$7</s> $6", "~~$8~~ ~~$9~~ ~~$7~~ $6"),
        ('<b style="text-decoration:line-through">$8</b> $6', "**~~$8~~** $6"),
        ('<span class="old-price">$8</span> $6', "~~$8~~ $6"),
        ('<ul class="line-through"><li>Fax<li>Mail</ul>', "- ~~Fax~~\n- ~~Mail~~"),
        ('Select <i class="fa fa-gear"></i> to begin.', "Select gear to begin."),
        ('Select <svg aria-label="Share"></svg> to begin.', "Select Share to begin."),
        ('Tap <span class="material-icons">more_vert</span> now.', "Tap more vert now."),
        ('<ul><li><i class="bi bi-x"></i>Phone support</ul>', "- ✗ Phone support"),
        ('<h2><i class="fa fa-rocket"></i> Start</h2>', "## Start {#}"),
        (
            '<p>$25<sup><a href="#n1">1</a></sup> a day.</p>'
            '<ol><li id="n1">Before tax. <a href="#r1">↩</a></ol>',
            "$25 (Before tax.) a day.",
        ),
    ],
)
def test_meaning_survives(markup, text):
    assert convert(markup) == text


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<svg aria-hidden="true"></svg><span class="sr-only">Not included</span>', "Not included"),
        ('<i class="fa fa-check"></i><span class="visually-hidden">Yes</span>', "Yes"),
        ("<svg><title>Included</title></svg>", "Included"),
        ('<svg class="lucide lucide-check"></svg>', "✓"),
        ('<svg><use xlink:href="#icon-close"/></svg>', "✗"),
        ('<i class="fas fa-times-circle text-danger" aria-hidden="true"></i>', "✗"),
        ('<span class="material-icons">check</span> 5 a day', "✓ 5 a day"),
        ('<img src="/img/tick-green.png?v=2">', "✓"),
        ('<span role="img" aria-label="Included">✅</span>', "Included"),
        ('<span class="dot"></span>', "(icon)"),
        ("", ""),
    ],
)
def test_an_icon_in_a_cell_is_read(cell, text):
    assert convert(table(cell)).splitlines()[-1] == f"| Exports | {text} |"


def test_an_icon_that_cannot_be_read_is_listed():
    content = Page(table("<svg><path/></svg>").encode()).content()
    assert content.left_out == (("an icon in a table", "it has no label"),)


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="faq"><h3>Pets</h3><div style="display:none">WORDS</div></div>',
        "<h3>May I bring a pet?</h3><div hidden>WORDS</div>",
        '<dl><dt>Pets<dd style="display:none">WORDS</dl>',
        '<p class="question">Pets</p><p class="hidden">WORDS</p>',
        '<a data-bs-target="#more">More</a><p>Or call.</p><div id="more" hidden>WORDS</div>',
        '<p onclick="show(this)">Pets</p><div class="d-none">WORDS</div>',
        '<div class="hidden md:block">WORDS</div>',
        '<a class="reference internal" href="/a">WORDS</a>',
        '<p data-audience="everyone">WORDS</p>',
        '<style>.x{display:none} .open .x{display:block}</style><p class="x">WORDS</p>',
        '<style>@media print{.x{display:none}}</style><p class="x">WORDS</p>',
    ],
)
def test_what_a_visitor_can_see_or_unfold_is_kept(markup):
    assert "WORDS" in Page(f"<main><h1>Pets</h1>{markup}".encode()).content().text


@pytest.mark.parametrize(
    "markup",
    [
        '<h2>Prices</h2><div style="display:none">WORDS</div>',
        '<p class="d-none">WORDS</p>',
        '<div class="agents-only">WORDS</div>',
        '<h3>Any discount?</h3><div class="answer internal_only" hidden>WORDS</div>',
        '<details><summary>More</summary><p class="show-if-logged-in">WORDS</p></details>',
        '<p data-audience="Support team">WORDS</p>',
        '<style>p{margin:0} .memo, #z{display: none}</style><p class="memo">WORDS</p>',
    ],
)
def test_what_a_visitor_cannot_reach_is_not(markup):
    assert "WORDS" not in Page(f"<main><h1>Pets</h1><p>Hi.</p>{markup}".encode()).content().text


def test_confluences_ticks_stay_and_its_blocks_for_some_go():
    def macro(name, body):
        return f'<ac:structured-macro ac:name="{name}">{body}</ac:structured-macro>'

    hidden = '<ac:parameter ac:name="hidden">true</ac:parameter>WORDS'
    storage = (
        '<p>SSO <ac:emoticon ac:name="tick"/></p>'
        + macro("show-if", macro("info", "WORDS") + "WORDS")
        + macro("excerpt", hidden)
        + macro("excerpt", "<p>Shown.</p>")
    )
    assert convert(storage_to_html(storage)) == "SSO ✓\n\nShown."
