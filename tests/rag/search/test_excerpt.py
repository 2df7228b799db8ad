from hypothesis import given
from hypothesis import strategies as st

from rag.passage import Passage
from rag.quotation import LONGEST_REPLY, quotation
from rag.search.excerpt import choose_parts
from rag.search.keywords import Keywords, TermCounts
from rag.search.query import Query
from rag.search.ranking import Ranked
from rag.search.retrieval import Candidate

FILLER = "Our teams work hard on this every single day of the year. " * 13


def choose(question, *texts, behind=0.0, approved=False):
    """The first text is the best, and each is an article of its own."""
    passages = [Passage("docs", f"{n}.md", "Help", text) for n, text in enumerate(texts)]
    ranked = [
        Ranked(Candidate(passage, 0.5, 1, approved=approved and not n), 10 - behind * bool(n))
        for n, passage in enumerate(passages)
    ]
    parts = choose_parts(ranked, Keywords.of(Query(question), TermCounts(None, passages)))
    return [text for _, text in parts], quotation(parts)[0]


def test_a_long_passage_is_cut_to_the_sentences_that_matter():
    (part,), reply = choose("gift wrapping", f"{FILLER}{FILLER}Gift wrapping costs $3. {FILLER}")
    assert "Gift wrapping costs $3." in part
    assert part.startswith("Our") and part.endswith(".")
    assert len(reply) <= LONGEST_REPLY


def test_steps_stay_whole_with_their_lead_in():
    steps = "To descale:\n\n" + "\n".join(f"{n}. Rinse with water again." for n in range(1, 21))
    (part,), reply = choose("descale", f"{FILLER}\n\n{steps}\n\n{FILLER}")
    assert steps in part
    assert len(reply) <= LONGEST_REPLY


def test_code_stays_whole():
    code = "```python\n" + "client.retry(). Again()\n\n" * 20 + "```"
    (part,), _ = choose("client retry", f"{FILLER}\n\n{code}\n\n{FILLER}")
    assert code in part


def test_a_long_table_keeps_its_header_and_the_row_asked_for():
    header = "| Country | Days |\n|---|---|\n"
    rows = [f"| Some other far country {n} | {n} |" for n in range(60)]
    rows[50] = "| Portugal | 4 |"
    (part,), reply = choose("Portugal", header + "\n".join(rows))
    assert part.startswith(header) and "| Portugal | 4 |" in part
    assert set(part.splitlines()[2:]) < set(rows)
    assert len(reply) <= LONGEST_REPLY


def test_only_a_close_runner_up_is_quoted_too():
    texts = ["Refunds take 3 days.", "Ask for a refund within 7 days."]
    assert choose("refund", *texts, behind=1)[0] == texts
    assert choose("refund", *texts, behind=3)[0] == texts[:1]


def test_the_same_words_are_not_quoted_twice():
    assert choose("refund", "Refunds take 3 days.", "Refunds take 3 days.")[0] == [
        "Refunds take 3 days."
    ]


def test_an_approved_answer_is_not_joined_with_the_docs_it_corrects():
    assert choose("refund", "Now 14 days.", "Within 7 days.", approved=True)[0] == ["Now 14 days."]


sentences = st.lists(st.sampled_from(["refund", "order", "takes", "days"]), min_size=1, max_size=25)
prose = st.lists(sentences.map(lambda words: f"The {' '.join(words)}."), min_size=1, max_size=30)


@given(st.lists(prose.map(" ".join), min_size=1, max_size=4))
def test_prose_always_fits_and_is_quoted_word_for_word(texts):
    parts, reply = choose("refund days", *texts)
    assert len(reply) <= LONGEST_REPLY
    assert parts[0] in texts[0]
    assert all(part and any(part in text for text in texts) for part in parts)
