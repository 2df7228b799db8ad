"""The hard rules: what a claim states that its passage lacks."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.claims.check import check_claims


def missing(answer, passage, question=""):
    return check_claims(answer, [passage], question).missing


SAME = [
    ("7 days", "seven days", "7일", "칠 일", "one week", "일주일", "168 hours", "7天"),
    ("1,000", "1000", "one thousand", "1k", "1천"),
    ("$12", "12 dollars", "USD 12", "$12.00", "12달러"),
    ("30,000원", "3만 원", "삼만원", "₩30,000"),
    ("10%", "ten percent", "10 %", "10퍼센트"),
    ("half an hour", "30 minutes", "0.5 hours", "30분"),
    ("3 to 5 business days", "3-5 days", "3~5일", "between three and five days"),
    ("1 year", "12 months", "1년"),
    ("2025-03-04", "March 4, 2025", "4th of March 2025", "2025년 3월 4일"),
    ("6 pm", "18:00", "오후 6시", "18시"),
    ("https://shop.example/help/", "shop.example/help", "[help](https://www.shop.example/help)"),
    ("E-1042", "E1042", "`E-1042`"),
]


@pytest.mark.parametrize("forms", SAME, ids=lambda forms: forms[0])
def test_forms_of_one_fact_agree(forms):
    pairs = [(a, b) for a in forms for b in forms if "`" not in a]
    assert [(a, b) for a, b in pairs if missing(f"It is {a}.", f"It is {b}.")] == []
    assert [form for form in forms if not missing(f"It is {form}.", "It is short.")] == []


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("7 hours", "7 days"),
        ("7시간", "seven days"),
        ("30 days", "14 days"),
        ("30 days", "1 month"),
        ("7 days", "17 days"),
        ("5 days", "2.5 days"),
        ("5 seats", "2.5 seats"),
        ("500", "1,500"),
        ("$10", "10%"),
        ("€12", "$12"),
        ("5 gb", "5 MB"),
        ("three devices", "two devices"),
        ("march 5, 2025", "March 4, 2025"),
        ("9 pm", "9 am"),
        ("https://shop.example/refund", "https://shop.example/refunds"),
        ("https://shop.example.net", "https://shop.example"),
        ("help@shop.example", "sales@shop.example"),
        ("E-1043", "E-1042"),
        ("2.1.4", "2.1.40"),
        ("--force", "--dry-run"),
    ],
)
def test_a_different_fact_is_missing(claimed, stated):
    assert missing(f"It is {claimed} [1].", f"It is {stated}.") == (claimed,)


@pytest.mark.parametrize(
    "answer",
    [
        "1. Sign in [1].\n2) Open orders [1].\n**3.** Pay.\n(4) Wait [1]",
        "Do this: 1. Sign in 2. Open orders",
        "Step 3: sign in, as passage 2 says.",
        "There are two ways, and one of them is to sign in.",
        "Sign in.[1] Open orders【1】",
    ],
)
def test_numbering_marks_and_counting_are_not_facts(answer):
    assert missing(answer, "Sign in, open orders, pay and wait.") == ()


def test_an_area_code_is_no_list_number():
    passage = "Call us:\n(415) 555-0100"
    assert missing("Call (415) 555-0100.", passage) == ()
    assert missing("(212) 555-0100", passage) == ("212",)


def test_a_table_s_header_gives_the_unit():
    table = "| Plan | Retention (days) |\n|---|---|\n| Pro | 90 |"
    assert missing("Pro keeps data for 90 days.", table) == ()
    assert missing("Pro keeps data for 90 hours.", table) == ("90 hours",)


def test_commands_are_copied_but_for_layout():
    passage = "Run:\n```\n$ shop  export --format 'csv' [--all]\n```"
    assert missing('Run `shop export --format "csv" --all`.', passage) == ()
    assert missing("```sh\nshop export \\\n  --format csv\n```", passage) == ()
    assert missing("```sh\nshop export\nshop delete --all\n```", passage) == ("shop delete --all",)
    assert missing("Run sudo reboot first.", passage) == ("sudo reboot",)


@pytest.mark.parametrize("opening", ['f"', "r'", 'b"', 'rf"""'])
def test_a_string_is_copied_also_from_behind_its_prefix(opening):
    link = "https://shop.test/jobs/{job_id}"
    passage = f"```\nget({opening}{link}{opening.lstrip('bfr')})\n```"
    assert missing(f"Fetch `{link}`.", passage) == ()
    assert missing(f"Call `get({opening}{link}{opening.lstrip('bfr')})`.", passage) == ()
    assert missing(f"Fetch `{link}/stop`.", passage)


def test_the_asker_s_figure_may_be_denied_but_not_confirmed():
    passage, question = "Refunds are possible within 7 days.", "Can I get a refund after 30 days?"
    assert missing("No, 30 days is too late.", passage, question) == ()
    assert missing("Yes, within 30 days.", passage, question) == ("30 days",)


def test_a_link_in_the_question_is_no_evidence():
    link = "https://other.test/pay"
    assert missing(f"Pay at {link}.", "Pay by card.", f"Do I pay at {link}?") == (link,)


def test_a_file_or_a_variable_is_copied_also_without_backticks():
    passage = "Set `max_retries` in shop.toml."
    assert missing("Set max_retries in shop.toml.", passage) == ()
    assert missing("Set max_tries in shop.yaml.", passage) == ("max_tries", "shop.yaml")


@pytest.mark.parametrize("piece", ["7", "7 9 ", "a_", "a.", "not ", "E-10 ", " ", "[1]\n", "만"])
@pytest.mark.full
def test_the_work_for_a_long_run_grows_with_its_length(piece):
    def work(length):
        text = f"A refund is {piece * (length // len(piece))}."
        start = time.process_time()
        check_claims(f"{text} [1]", ["A refund is 7."])
        check_claims("A refund is $5 [1].", [text])
        return time.process_time() - start

    # Eight times the text would be 64 times the work if it were quadratic.
    assert work(16_000) < 24 * work(2_000) + 0.3


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_amounts_agree_exactly_when_equal(one, other):
    assert not missing(f"It costs ${one:,}.", f"The price is {one} dollars.")
    assert bool(missing(f"It costs ${one:,}.", f"The price is {other} dollars.")) == (one != other)


PIECES = [
    *("7", "12", "1,000", "2.5", "2025", "٣", "²", "½", "seven", "hundred", "point", "million"),
    *(" ", " ", " ", ". ", ",", ":", "-", "/", "\n", "$", "%", "`", "**", "|", "[1]", "(", ")"),
    *("days", "pm", "March", "만", "일", "월", "시", "열", "E-", "https://a.example/", "Pay"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(texts | st.text(), texts | st.text(), texts)
def test_any_text_can_be_checked(answer, passage, question):
    report = check_claims(answer, [passage], question)
    assert all(claim.evidence in passage for claim in report.claims)
    assert report.quote(1) in passage


STEPS = (
    "Open Account and select Billing details. Hold Ctrl and press K.\n\n"
    "```\nhub stop\nhub update\n```\n\nThe log is out.txt."
)


@pytest.mark.parametrize(
    ("answer", "lacks"),
    [
        ("Go to `Account > Billing details`.", ()),
        ("Go to `Account → Invoices`.", ("Invoices",)),
        ("Go to **Account > Invoices**.", ("Invoices",)),
        ("Go to **Account** > **Invoices** and open **Billing details**.", ("Invoices",)),
        ("**계정 > 결제 정보**로 가세요.", ()),
        ("Press `Ctrl+K`.", ()),
        ("Press Ctrl + Shift + K.", ("Shift",)),
        ("Run `hub stop && hub update`.", ()),
        ("```\nhub stop && hub purge\n```", ("hub purge",)),
        ("Run `hub stop > out.txt`.", ("hub stop > out.txt",)),
    ],
)
def test_a_path_a_chord_or_a_chain_is_checked_part_by_part(answer, lacks):
    assert check_claims(answer, [STEPS]).missing == lacks


@pytest.mark.parametrize(
    ("code", "passage", "is_lacking"),
    [
        ("hub.get(job_id)", "```\nhub.get(\n    job_id,\n)\n```", False),
        ("hub.get(job_name)", "```\nhub.get(\n    job_id,\n)\n```", True),
        ("hub start --head", "Run hub start –head on the first node.", False),
        ("hub start --tail", "Run hub start –head on the first node.", True),
    ],
)
def test_a_command_may_be_laid_out_or_typeset_otherwise(code, passage, is_lacking):
    assert bool(missing(f"Run `{code}`.", passage)) == is_lacking
