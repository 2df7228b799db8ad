import json
from pathlib import Path

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.sync import build_syncer
from tests.standins.openai import MODEL, Status, prompt_of

ARTICLES = {
    "refunds.md": "# Refunds\n\nYou can request a refund within 7 days of delivery.",
    "shipping.md": "# Shipping costs\n\nExpress shipping costs $12 and takes 2 business days.",
    "password.md": "# Password\n\nTo reset your password, select **Forgot password**.",
}
REFUND = "Within how many days can I request a refund?,7 days,Refunds\n"
SHIPPING = "How much does express shipping cost?,$12,{}\n"
UNCOVERED = "What is the capital of France?,,\n"


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    docs, data = tmp_path_factory.mktemp("docs"), tmp_path_factory.mktemp("data")
    for name, text in ARTICLES.items():
        (docs / name).write_text(text)
    environ = {"CITEDESK_DATA_DIR": str(data), "CITEDESK_SOURCES": str(docs)}
    assert build_syncer(load_settings(environ, env_file=None)).sync().status == "ok"
    return data


@pytest.fixture(autouse=True)
def indexed(isolated, data_dir, monkeypatch):
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(data_dir))
    write(REFUND, SHIPPING.format("password.md"), UNCOVERED)


@pytest.fixture
def grader(openai_server, monkeypatch):
    def verdict(request):
        if "<gold>" in prompt_of(request):
            return {"correct": True} if "7 days" in prompt_of(request) else "Hard to say."
        return {"claims": [{"text": "It says so.", "verdict": "supported"}]}

    for name, value in openai_server.environment.items():
        monkeypatch.setenv(name.replace("CITEDESK_MODEL", "CITEDESK_EVAL_MODEL"), value)
    openai_server.default = verdict
    return openai_server


def write(*rows):
    Path("q.csv").write_text("question,answer,source\n" + "".join(rows))


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_table_has_the_totals_and_the_failing_questions(cli):
    ran = cli("eval", "q.csv")
    assert (ran.status, ran.err) == (0, "")
    assert {
        "3: How much does express shipping cost?",
        "cites shipping.md instead of password.md",
        *("hit@1 0.500", "solved 0.500", "wrong 0.333", "declined 0.333"),
        "model calls per question 0.00",
    } <= set(rows(ran.out))
    assert "faithfulness" not in ran.out


def test_json_goes_to_stdout_and_progress_to_stderr(cli):
    write(REFUND, *["thanks,,\n"] * 9)
    ran = cli("eval", "q.csv", "--json")
    run = json.loads(ran.out)
    assert (run["metrics"]["questions"], run["metrics"]["solved"]) == (10, 1)
    assert run["results"][0]["reply"]["citations"][0]["doc_id"] == "refunds.md"
    assert "Asking: 10/10" in ran.err


def test_a_broken_limit_exits_1_after_the_results(cli):
    assert cli("eval", "q.csv", "--floor", "0.5", "--ceiling", "errors=0").status == 0
    ran = cli("eval", "q.csv", "--floor", "hit@1=60%", "--ceiling", "0.1", "--save", "run.json")
    assert ran.status == 1
    assert "hit@1 is 0.5, under the floor of 0.6; wrong is 0.3333, over the ceiling" in ran.err
    assert "solved" in ran.out
    assert json.loads(Path("run.json").read_text())["failures"][0]["id"] == "3"


def test_a_run_is_compared_with_a_saved_one(cli):
    cli("eval", "q.csv", "--save", "run.json")
    write(SHIPPING.format("shipping.md"), REFUND)
    ran = cli("eval", "q.csv", "--compare", "run.json", "--save", "run.json")
    assert {
        "solved 1.000 0.500 +0.500",
        "Fixed since the saved run: 2",
        "Broken since the saved run: none",
        "The totals are over different questions: 0 added, 1 removed.",
    } <= set(rows(ran.out))


def test_each_strictness_is_tried_whatever_the_threshold(cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_THRESHOLD", "1")
    write(REFUND, UNCOVERED)
    ran = cli("eval", "q.csv", "--suggest")
    assert {"solved 0.000", "eager 1.000 0.000 1.000 0.500"} <= set(rows(ran.out))
    assert "Suggested: CITEDESK_STRICTNESS=balanced" in ran.out


def test_doubtful_rows_are_pointed_out_and_shown_as_text(cli):
    write("[bold]Refund\x1b[2J?[/red],7 days,gone.md\n", SHIPPING.format(""))
    ran = cli("eval", "q.csv")
    assert 'no reply cites it: "gone.md"' in ran.err
    assert 'counts as solved: "How much does express shipping cost?"' in ran.err
    assert "[bold]Refund[2J?[/red]" in ran.out


def test_a_model_grades_at_temperature_0(cli, grader):
    ran = cli("eval", "q.csv", "--json")
    run = json.loads(ran.out)
    graded = [run["metrics"][name] for name in ("faithfulness", "correctness", "unreadable")]
    assert graded == [1, pytest.approx(2 / 3), 1]
    assert run["metrics"]["llm_calls"] == 0
    assert run["results"][2]["faithfulness"] is None
    assert "unreadable verdict on correctness" in run["failures"][0]["why"]
    assert [request["temperature"] for request in grader.requests] == [0] * 4
    assert (ran.status, ran.err) == (0, "")


def test_a_model_that_refuses_a_temperature_grades_without(cli, grader):
    verdict, refusal = grader.default, Status(400, "Unsupported value: 'temperature'")
    grader.default = lambda request: refusal if "temperature" in request else verdict(request)
    assert json.loads(cli("eval", "q.csv", "--json").out)["metrics"]["faithfulness"] == 1


def test_a_model_that_grades_itself_is_warned_of(cli, grader, monkeypatch):
    monkeypatch.setenv("CITEDESK_MODEL", MODEL)
    write(REFUND)
    grader.script("You can request it within 7 days [1].", {"grounded": True, "relevant": True})
    ran = cli("eval", "q.csv")
    assert f"Warning: {MODEL} both answers and grades" in ran.err
    assert {"model calls per question 2.00", "correctness 1.000"} <= set(rows(ran.out))


def test_a_grader_that_is_down_fails_the_run_and_keeps_the_saved_one(cli, grader, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-0123456789")
    Path("run.json").write_text("kept")
    ran = cli("eval", "q.csv", "--save", "run.json")
    assert (ran.status, Path("run.json").read_text()) == (1, "kept")
    assert "Check OPENAI_API_KEY" in ran.err
    assert "sk-wrong" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "Cannot read missing.csv"),
        (["q.csv", "--compare", "q.csv"], "q.csv is not a saved run"),
        (["q.csv", "--save", "q.csv"], "would overwrite the questions"),
        (["q.csv", "--save", "nowhere/run.json"], "Cannot write nowhere/run.json"),
        (["q.csv", "--floor", "faithfulness=0.9"], "Set CITEDESK_EVAL_MODEL"),
    ],
)
def test_wrong_usage_is_refused_before_any_question_is_asked(cli, arguments, message):
    ran = cli("eval", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_without_an_index_it_says_what_to_do(cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_DATA_DIR", "empty")
    ran = cli("eval", "q.csv")
    assert (ran.status, ran.out) == (1, "")
    assert "citedesk ingest" in ran.err
