"""Classes, styles and small elements mean the same in every format."""

import pytest

from ingestion.formats.content import links_from
from ingestion.formats.files import Files
from ingestion.formats.reader import read_file
from ingestion.formats.site import Site


def read(suffix, text):
    return read_file(suffix, text.encode(), links_from(""), files=Files(f"a{suffix}", {}.get))


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".md", 'One<span v-if="false">Secret</span>\n\n<p v-if="true">Two</p>'),
        (".md", 'One\n\n<div v-show="false">Secret</div>\n\nTwo'),
        (".md", 'One\n\n<div class="staff-only">Secret</div>\n\nTwo'),
        (".md", 'One\n\n<p style="font-size: 0">Secret</p>\n\nTwo'),
        (".md", "One\n\nSecret\nSecret\n{: .d-none }\n\nTwo\n{: .d-none .d-md-block }"),
        (".md", "One\n\n{: .note .internal }\n> Secret\n> Secret\n\nTwo"),
        (".md", "One\n\n- Secret\n\n  Secret\n\n- Secret\n{: .internal }\n\nTwo"),
        (".md", "One\n\n{: .internal }\n- Secret\n\n- Secret\n\nTwo"),
        (".md", "One *Secret*{: .hidden }\n\n[Two](b.md){: .internal }"),
        (".md", "One\n\nSecret\n{: #old .hidden}\n\nTwo"),
        (".md", "One\n\n::: {.hidden}\nSecret\n\nSecret\n:::\n\nTwo"),
        (".rst", "One\n\n.. container:: wide internal\n\n   Secret\n\nTwo"),
        (".rst", "One\n\n.. rst-class:: hidden\n\nSecret [#]_\n\nTwo\n\n.. [#] Secret"),
        (".rst", "One\n\n.. note::\n   :class: hidden\n\n   Secret\n\nTwo"),
        (".adoc", "One\n\n[.internal]\n.Secret\nSecret\n\nTwo"),
        (".adoc", "One\n\n[role=hidden]\n[source]\n----\nSecret\n----\n\nTwo"),
        (".adoc", "One[.internal]##Secret##\n\nTwo"),
    ],
)
def test_hidden_text_is_left_out_and_listed(suffix, source):
    content = read(suffix, source)
    assert content.text == "One\n\nTwo"
    assert {reason for _, reason in content.left_out} == {"not shown to every visitor"}


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".rst", ".. rst-class:: hidden\n\nAa\n==\n\nSecret\n\nBb\n--\n\nSecret\n\nCc\n==\n\nOpen"),
        (".adoc", "[.internal]\n== Aa\n\nSecret\n\n=== Bb\n\nSecret\n\n[#cc]\n== Cc\n\nOpen"),
    ],
)
def test_a_class_above_a_heading_hides_its_section(suffix, source):
    assert read(suffix, source).text.lstrip("# ") == "Cc {#cc}\n\nOpen"


def test_a_font_size_of_zero_hides_text_but_not_a_row_of_boxes():
    markup = (
        '<p style="font-size:0px">Secret <b>Secret</b></p><p style="font-size:0.9em">One</p>'
        '<div style="font-size:0"><p class="box">Two</p></div>'
    )
    assert read(".html", markup).text == "One\n\nTwo"


def test_noindex_hides_a_page_of_a_folder_only():
    markup = '<meta name="robots" content="NOINDEX, follow"><p>Staff'
    assert read(".html", markup).hidden == "marked noindex"
    assert read(".md", "---\nrobots: noindex\n---\nStaff").hidden == "marked noindex"
    assert not read(".md", "---\nrobots: max-image-preview:none\n---\nAll").hidden
    assert not read_file(".html", markup.encode(), links_from("")).hidden


@pytest.mark.parametrize(
    ("files", "is_navigation"),
    [
        ({"docs/SUMMARY.md": "* [A](a.md)\n  * [C](c.md)\n"}, True),
        ({"docs/SUMMARY.md": "# 목차\n\n## 시작\n\n- [A](a.md)"}, True),
        ({"docs/SUMMARY.md": "# The year\n\nSales rose.\n\n- [A](a.md)"}, False),
        ({"docs/SUMMARY.md": "* [A](a.md)", "mkdocs.yml": "site_name: Fern"}, False),
    ],
)
def test_a_summary_of_links_is_gitbooks_navigation_under_any_title(files, is_navigation):
    site = Site().entering("", files.get).entering("docs/", files.get)
    assert not site.why_excluded("docs/a.md")
    assert bool(site.why_excluded("docs/b.md")) == is_navigation


@pytest.mark.parametrize("suffix", [".html", ".md"])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Add <math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> l", "Add 1 1/2 l"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "10³"),
        ("<math><msqrt><mi>a</mi><mo>+</mo><mn>1</mn></msqrt></math>", "√(a+1)"),
        ('<math alttext="x^2"><mi>x</mi><mn>2</mn></math>', "`x^2`"),
        (
            '<math><semantics><mn>12</mn><annotation encoding="application/x-tex">'
            r"\frac{1}{2}</annotation></semantics></math>",
            r"`\frac{1}{2}`",
        ),
        ('$19<span class="cents">99</span>', "$19.99"),
        ('<span class="whole">$19</span><sup class="price-cents">99</sup>', "$19.99"),
        ('$19.<span class="cents">99</span>', "$19.99"),
        ('<span class="old-price">$8</span> $6<span class="sup">1</span>', "~~$8~~ $6¹"),
        ('<ol start="4"><li>A</li><li value="9">B</li><li>C</li></ol>', "4. A\n9. B\n10. C"),
        ("<ol reversed><li>A</li><li>B</li></ol>", "2. A\n1. B"),
        ('<ol type="a" start="26"><li>A</li><li>B</li></ol>', "- z. A\n- aa. B"),
        ('<ol type="I" start="49"><li>A</li></ol>', "- XLIX. A"),
        (
            '<ul><li><input type="checkbox" checked> A</li><li><input type="checkbox">B</li></ul>',
            "- ✓ A\n- ☐ B",
        ),
        (
            '<table><tr><th>A<th>B<th>C<tr><td><input type="checkbox" checked><td class="no">'
            '<td class="no-border"></table>',
            "| A | B | C |\n| --- | --- | --- |\n| ✓ | ✗ |  |",
        ),
        ("<select><option>Seoul $3<option>Jeju $5</select>", "Seoul $3 / Jeju $5"),
    ],
)
def test_facts_read_the_same_in_html_and_markdown(suffix, markup, text):
    assert read(suffix, markup).text == text


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_a_frame_is_listed(suffix):
    content = read(suffix, '<p>See</p><iframe src="/prices?key=1"></iframe>')
    assert content.left_out == (("frame /prices", "it shows another page"),)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<details><summary>More</summary>Folded</details>", "**More**\nFolded"),
        ("```sh\na // [!code --]\nb # [!code ++]\nc\n```", "```diff\n- a\n+ b\n  c\n```"),
        ("```sh\na // [!code focus]\n```", "```sh\na\n```"),
        ('Per <Tooltip tip="One user">seat</Tooltip>.', "Per seat (One user)."),
        ('Each {{< term id="pod" text="Pod" >}} runs.', "Each Pod runs."),
    ],
)
def test_markdown_leaves_no_markup_behind(source, text):
    assert read(".md", source).text == text


def test_an_unknown_shortcode_in_a_sentence_is_a_listed_gap():
    content = read(".md", 'Price {{< price plan="pro" >}} a month')
    assert content.text == "Price […] a month"
    assert [part for part, _ in content.left_out] == ["component price"]
