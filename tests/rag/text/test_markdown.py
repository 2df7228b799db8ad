import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text import markdown
from rag.text.markdown import blocks, escape, link, literal, one_line, quote
from rag.text.rendering import parse, target_of, text_of

PIECES = [
    *"\\`*_[]()<>~|#+-=:!&.1a가 \n\t",
    *["```", "    ", "\n\n", "1. ", "- ", "&amp;", "&#42;", "<br>", "](", "https://a.test/", ":-"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
WORDS_ONLY = {"root", "paragraph", "inline", "text", "softbreak", "hardbreak"}


def markup_in(tree):
    return [n.type for n in tree.walk() if n.type not in WORDS_ONLY and n.markup != "linkify"]


def shown(tree):
    return one_line(" ".join(map(text_of, tree.children)))


@given(texts)
def test_escaped_text_reads_back_as_it_was(text):
    for escaped in (escape(text), literal(text)):
        tree = parse(escaped)
        assert (markup_in(tree), shown(tree)) == ([], one_line(text))


@given(texts.filter(str.strip))
def test_quoted_text_stays_inside_its_quotation(text):
    [quotation] = parse(quote(text)).children
    assert (markup_in(quotation), shown(quotation)) == (["blockquote"], one_line(text))


@given(texts, texts)
def test_a_link_keeps_its_label_and_its_host(label, path):
    [node] = parse(link(label, f"https://help.example/{path}")).children[0].children[0].children
    assert text_of(node) == one_line(label)
    assert target_of(node).startswith("https://help.example/")


def test_only_an_address_for_a_browser_is_linked():
    assert link("a*b", "javascript:alert(1)") == r"a\*b"


def test_what_cannot_be_markup_is_not_escaped():
    assert escape("-5 in my_file\n#12 > 3") == "-5 in my_file\n#12 > 3"


STARTS = ["", "# ", "- ", "  - ", "4. ", "| a | b |", "| - | - |", "```", "  ```", "> ", "    "]


@given(st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(["", "word"])), max_size=14))
def test_blocks_hold_every_line_once_and_in_order(parts):
    lines = ["".join(part) for part in parts]
    found = blocks("\n".join(lines))
    assert [line.rstrip() for b in found for line in b.text.split("\n") if line.strip()] == [
        line.rstrip() for line in lines if line.strip()
    ]
    assert all(set(child.lines) <= set(b.lines) for b in found for child in b.children)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Then:\n4. Pay\n5. Leave", "paragraph ordered_list"),
        ("a | b\n-|-\n1 | 2\nAfter it.", "table paragraph"),
        ("```\n# code\n```\n# Title", "fence heading"),
        ("Not a title\n===\n\n    not code", "paragraph paragraph"),
        ("> one\ntwo\n> three", "blockquote blockquote"),
    ],
)
def test_the_kinds_of_block(text, kinds):
    assert [block.kind for block in blocks(text)] == kinds.split()


def test_a_run_of_quotations_is_not_read_again_for_each(monkeypatch):
    real, looked_at = markdown.rules_block.blockquote, []

    def counting(state, start, end, silent):
        quoted = not silent and state.src[state.bMarks[start]] == ">"
        looked_at.append(end - start if quoted else 0)
        return real(state, start, end, silent)

    monkeypatch.setattr(markdown.rules_block, "blockquote", counting)
    blocks("> # a\nb\n" * 100)
    assert sum(looked_at) <= 200


def test_unwrapped_text_has_a_line_for_each_statement():
    text = "> See [the\n> guide](/a)![](b)\n\n| a |\n|-|\n| 1 |\n\n- Run\n  it:\n  ~~~\n  x\n  ~~~"
    assert markdown.unwrapped(text) == ("See the guide\n| a |\n| 1 |\nRun it:\n```\nx\n```")
