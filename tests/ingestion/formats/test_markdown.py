import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.formats.content import links_from
from ingestion.formats.markdown import read_markdown

PAGE = "https://example.com/docs/page"


def clean(text, url=""):
    return read_markdown(text, links_from(url)).text


@pytest.mark.parametrize(
    ("source", "title", "is_draft"),
    [
        ("---\ntitle: 'Refunds'\ntags: [a]\n---\nBody", "Refunds", False),
        ("---\ntitle: Refunds: how\ndraft: true\n---\nBody", "Refunds: how", True),
        ('+++\ntitle = "Refunds"\ndraft = true\n+++\nBody', "Refunds", True),
        ("\n---\nTitle: 2026\npublished: false\n---\nBody", "2026", True),
        ("---\n---\nBody", "", False),
    ],
)
def test_front_matter(source, title, is_draft):
    content = read_markdown(source, links_from(""))
    assert (content.title, content.text, content.draft) == (title, "Body", is_draft)


def test_the_first_heading_is_the_title():
    assert read_markdown("The `run` command\n===\nBody", links_from("")).title == "The run command"


CASES = {
    "imports": ("import A from 'a';\nimport {\n  B,\n} from \"b\"\n\nText", "Text"),
    "exports": ("export const A = () => (\n  <b>x</b>\n);\n\nText", "Text"),
    "imported values": (
        "import {A} from './id'\nexport const b = {}\n\nSee{A}{b.c} /users/{id}",
        "See[…][…] /users/{id}",
    ),
    "prose like code": ("import your data from 'Settings' first", None),
    "comments": ("A<!-- secret\n\nnote -->B{/* todo */}C\n\n[//]: # (note)", "ABC"),
    "admonition": (":::warning Back up\nIt is final.\n:::", "**Warning: Back up**\nIt is final."),
    "titled admonition": (":::tip[Fast]\nUse it.\n:::", "**Tip: Fast**\nUse it."),
    "mkdocs": (
        '!!! note "Fees"\n    None.\n\n    ```\n    a\n    ```\nEnd',
        "**Note: Fees**\nNone.\n\n```\na\n```\nEnd",
    ),
    "mkdocs tabs": ('=== "Mac"\n    Drag it.', "**Mac**\nDrag it."),
    "alert": ("> [!WARNING]\n> Final.", "> **Warning:**\n> Final."),
    "tabs": (
        '<Tabs>\n  <TabItem value="m" label="Mac">\n    1. Drag it.\n'
        "       - Twice\n  </TabItem>\n</Tabs>",
        "**Mac**\n1. Drag it.\n   - Twice",
    ),
    "callout": ("<Warning>Final.</Warning>", "**Warning:** Final."),
    "component": ('<Banner\n  size={{a: 1}}\n  onClick={() => go("a>b")}\n/>\nText', "Text"),
    "badges": (
        '**id** <Required />\n\n<Gate plan="pro" label="SSO" />',
        "**id** (required)\n\n**SSO** (plan: pro)",
    ),
    "expressions": ("A{' '}B {props.name}{useBaseUrl('/x')} /users/{id}", "A B […][…] /users/{id}"),
    "liquid": ("{% if a %}Yes{% endif %}By {{ site.name }}{% include x.html %}", "By […]"),
    "liquid comment": ("{% comment %}secret{% endcomment %}Text", "Text"),
    "liquid raw": ("Write {% raw %}{{ name }}{% endraw %}", "Write {{ name }}"),
    "liquid code": (
        "{% highlight rb %}\n<b>{{ a }}</b>\n{% endhighlight %}",
        "```rb\n<b>{{ a }}</b>\n```",
    ),
    "gitbook": ('{% hint style="danger" %}\nFinal.\n{% endhint %}', "**Danger:**\nFinal."),
    "hugo": ("{{< note >}}Final.{{< /note >}}", "**Note:** Final."),
    "placeholders": ("Use {{first_name}}, <your-domain> and List<String> in the <head> tag", None),
    "images": (
        'A\n![shot](a(1).png "t")\n[![b](b.svg)](https://b.example)<img src={x("y")} />',
        "A",
    ),
    "scripts": ("<script>\nsteal()\n</script>\n<style>p {}</style>\nText", "Text"),
    "html": ("<p>Press <kbd>K</kbd> &amp; <b>go</b><br>now</p>", "Press `K` & **go**\nnow"),
    "html list": ("<ol>\n  <li>One</li>\n  <li>Two</li>\n</ol>", "1. One\n2. Two"),
    "details": (
        "<details>\n<summary>Why?</summary>\n\nBecause.\n</details>",
        "**Why?**\n\nBecause.",
    ),
    "html table": (
        '<table><tr><th>A</th><th>B</th></tr><tr><td colspan="2">`x`</td></tr></table>',
        "| A | B |\n| --- | --- |\n| `x` | `x` |",
    ),
    "break in a cell": ("| a<br>b | c |\n| - | - |", "| a b | c |\n| - | - |"),
    "steps that the site would count": (
        "1. A\nmore\n\n1. B\n   1. C\n   1. D\n1. E\n   1. F\n"
        "\nText\n\n1. G\n## H\n1. I\n```\n1. J\n```",
        "1. A\nmore\n\n2. B\n   1. C\n   2. D\n3. E\n   1. F\n"
        "\nText\n\n1. G\n## H\n1. I\n```\n1. J\n```",
    ),
    "anchors": ('## One<a name="n1"></a>\n<h3 id="n2">Two</h3>', "## One {#n1}\n\n### Two {#n2}"),
    "an anchor below its heading": ("## One\n{: #n1}\n\nText", "## One {#n1}\n\nText"),
    "an anchor above its heading": ("{: #n1}\n## One\n\n- {: #a} A", "## One {#n1}\n\n- A"),
    "a block styled away": ('A\n\nSecret\n{: #a style="display:none"}\n\nB', "A\n\nB"),
    "anchors of other blocks": (
        "{#list}\n\n- A\n\n::: tip Fast {#fast}\nB\n:::",
        "- A\n\n**Tip: Fast**\nB",
    ),
    "escapes": ("1\\. us\\-east \\(a\\_b\\)\\. \\*x\\* \\<b>", "1\\. us-east (a_b). \\*x\\* \\<b>"),
    "indented code": ("Run:\n\n    <b>x</b>\n\nEnd", "Run:\n\n```\n<b>x</b>\n```\n\nEnd"),
    "code in a step": (
        "1. Run:\n\n   ```js\n   import a from 'a'\n\n\n   ```\n2. `<br>`",
        "1. Run:\n\n   ```js\n   import a from 'a'\n   ```\n2. `<br>`",
    ),
    "links without a base": (
        "[a](b.md) [c](https://c.example) [d](javascript:go())",
        "a [c](https://c.example) d",
    ),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_markup_goes_and_its_readable_text_stays(source, expected):
    assert clean(source) == (expected or source)


def test_links_are_made_absolute():
    source = '[a](b "tip") <a href="/c d">c</a> [e][1] [f] x[0]\n\n[1]: #e\n[F]: ../f'
    assert clean(source, PAGE) == (
        "[a](https://example.com/docs/b) [c](https://example.com/c%20d) "
        f"[e]({PAGE}#e) [f](https://example.com/f) x[0]"
    )


PIECES = [
    *("<div>", "</div>", "<A b={c} />", "<!--", "-->", "{% raw %}", "{{ a }}", "![a](b)", "[a](b)"),
    *(
        "import a from 'a'",
        ":::note",
        "!!! tip",
        "\\.",
        "&amp;",
        "# h",
        "---",
        "\n",
        "\n\n",
        "  ",
        "x",
    ),
]
MESS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(MESS)
def test_code_is_untouched(mess):
    block, span = f"```html\nx{mess}x\n```", f"`x{mess}x`".replace("\n", "")
    assert clean(f"Text {span}\n\n{block}") == f"Text {span}\n\n{block}"


@given(
    st.lists(st.sampled_from([*PIECES, "`", "```", "<table>", "</table>", "\ufdd1"]), max_size=20)
)
def test_no_marker_is_left_behind(pieces):
    assert not set(clean("".join(pieces))) & set("\ufdd0\ufdd1\ufdd2")
