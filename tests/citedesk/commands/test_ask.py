import json
import subprocess
import sys

import pytest

TWO_FACTOR = "how do I turn on 2FA?"
FIELDS = ["id", "intent", "outcome", "text", "citations", "retrieved", "llm_calls", "ms", "log"]
FIELDS += ["related"]


@pytest.fixture
def batch(cli, tmp_path):
    def run(*lines, encoding="utf-8"):
        text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
        (tmp_path / "in.jsonl").write_text(text, encoding)
        ran = cli("ask", "--batch", "in.jsonl")
        return ran, [json.loads(line) for line in ran.out.split("\n")[:-1]]

    return run


def test_an_answer_comes_with_its_sources_and_leaves_no_ledger(cli, sample_data_dir):
    ran = cli("ask", *TWO_FACTOR.split())
    assert (ran.status, ran.err) == (0, "")
    assert "> 3. Scan the QR code" in ran.out
    assert "\n[1] Two-factor authentication (2FA): " in ran.out
    assert not list(sample_data_dir.glob("ledger*"))


def test_json_is_the_reply_object(cli, sample_data_dir):
    reply = json.loads(cli("ask", TWO_FACTOR, "--json").out)
    assert list(reply) == FIELDS
    assert (reply["intent"], reply["outcome"], reply["llm_calls"]) == ("document", "answered", 0)
    citation = reply["citations"][0]
    assert list(citation) == ["n", "source", "doc_id", "title", "url", "quote"]
    assert citation["doc_id"] == reply["retrieved"][0] == "two-factor.md"
    assert len(set(reply["retrieved"])) == len(reply["retrieved"]) <= 10


def test_a_notice_is_done(cli, sample_data_dir):
    ran = cli("ask", "Who painted the Mona Lisa?", "--json")
    assert (ran.status, json.loads(ran.out)["outcome"]) == (0, "out_of_scope")


def test_the_model_and_its_judge_come_from_the_settings(
    cli, sample_data_dir, openai_server, monkeypatch
):
    for name, value in {**openai_server.environment, "CITEDESK_JUDGE_MODEL": "judge"}.items():
        monkeypatch.setenv(name, value)
    draft = "Scan the QR code with an authenticator app [1]."
    openai_server.script(draft, {"grounded": True, "relevant": True})
    reply = json.loads(cli("ask", TWO_FACTOR, "--json").out)
    assert (reply["text"], reply["llm_calls"]) == (draft, 2)
    assert [request["model"] for request in openai_server.requests] == ["standin-model", "judge"]


@pytest.mark.parametrize(("text", "out"), [("-5 + 3", "-5 + 3 = -2"), ("500-12", "500 - 12 = 488")])
def test_a_sum_needs_no_index(cli, text, out):
    ran = cli("ask", text)
    assert (ran.status, ran.out) == (0, f"{out}\n")


def test_without_an_index_the_error_names_the_fix(cli):
    ran = cli("ask", TWO_FACTOR)
    assert (ran.status, ran.out) == (1, "")
    assert "citedesk ingest" in ran.err
    assert json.loads(cli("ask", TWO_FACTOR, "--json").out)["outcome"] == "error"


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        ([], {}, "Give either"),
        ([" "], {}, "Give either"),
        (["hi", "--batch", "in.jsonl"], {}, "Give either"),
        (["hi", "--jsno"], {}, "--jsno"),
        (["--batch", "missing.jsonl"], {}, "missing.jsonl"),
        (["--batch", "."], {}, "directory"),
        (["hi"], {"CITEDESK_MODEL": "some-model"}, "OPENAI_API_KEY"),
        (["hi"], {"OPENAI_BASE_URL": "localhost"}, "OPENAI_BASE_URL"),
        (["hi"], {"CITEDESK_MODEL_EXTRA_BODY": "{"}, "CITEDESK_MODEL_EXTRA_BODY"),
    ],
)
def test_wrong_usage_names_its_cause(cli, monkeypatch, arguments, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    ran = cli("ask", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
    assert len(ran.err.splitlines()) <= 2


def test_a_batch_is_answered_in_order_with_its_history(batch, sample_data_dir):
    history = [{"role": "user", "text": TWO_FACTOR}, {"role": "assistant", "text": "In Settings."}]
    ran, replies = batch(
        {"id": "b", "question": "and how do I turn it off?", "history": history, "other": 1},
        "",
        {"id": 7, "question": "3 곱하기 4"},
        {"question": "hi"},
        encoding="utf-8-sig",
    )
    assert ran.status == 0
    assert [(r["id"], r["intent"]) for r in replies] == [
        ("b", "document"),
        (7, "calc"),
        ("4", "greeting"),
    ]
    assert replies[0]["retrieved"][0] == "two-factor.md"
    assert all(list(reply) == FIELDS for reply in replies)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x", "question": ', "not valid JSON"),
        ("[1]", "JSON object"),
        ({"id": "x"}, '"question"'),
        ({"id": "x", "question": 5}, '"question"'),
        ({"id": "x", "question": "hi", "history": ["hi"]}, '"history"'),
    ],
)
def test_a_bad_line_is_named_and_costs_no_other(batch, line, cause):
    ran, replies = batch({"id": "a", "question": "hi"}, line, {"id": "c", "question": "1+1"})
    assert [reply["outcome"] for reply in replies] == ["answered", "error", "answered"]
    assert (ran.status, "line 2" in ran.err, cause in ran.err) == (2, True, True)
    assert cause in replies[1]["error"]


def test_each_result_is_one_line_of_strict_json(batch):
    ran, _ = batch(*(f'{{"id": {i}, "question": "hi"}}' for i in ('"\\ud800\\u2028"', "NaN")))
    assert len([json.loads(line, parse_constant=pytest.fail) for line in ran.out.splitlines()]) == 2


def test_a_batch_reads_standard_input():
    command = [sys.executable, "-m", "citedesk", "ask", "--batch", "-"]
    line = '{"id": "a", "question": "안녕"}'.encode()
    ran = subprocess.run(command, input=line, capture_output=True, check=True)
    assert json.loads(ran.stdout)["intent"] == "greeting"


def test_a_cold_answer_imports_no_library_that_it_does_not_use(sample_data_dir):
    command = [sys.executable, "-X", "importtime", "-m", "citedesk", "ask", TWO_FACTOR]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "langgraph.graph" in imported
    unused = {"langchain_openai", "sqlalchemy", "slack_bolt", "discord", "bs4", "onnx", "pypdf"}
    assert not imported & unused
