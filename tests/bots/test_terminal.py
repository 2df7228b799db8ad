import io

from bots.terminal import Terminal, source_lines
from rag.exchange import Citation, Reply, Turn
from rag.passage import Passage


class Echo:
    def __init__(self):
        self.questions = []

    async def answer(self, question, on_step=None):
        self.questions.append(question)
        on_step("Thinking")
        memory = {"awaiting": question.text != "done"}
        return Reply("document", "answered", f"[red]{question.text}\x1b[2J", memory=memory)


def test_sources_that_read_the_same_share_a_line():
    cited = [Citation(n, Passage("docs", "a.md", "Refunds", f"Part {n}"), "") for n in (1, 2)]
    assert source_lines(Reply("document", "answered", "", tuple(cited))) == ["[1][2] Refunds: a.md"]


def test_remembers_the_conversation_and_prints_text_as_text(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("one\ntwo\n"))
    Terminal(bot := Echo()).chat()
    out, err = capsys.readouterr()
    assert bot.questions[1].history == (Turn("user", "one"), Turn("assistant", "[red]one\x1b[2J"))
    assert bot.questions[1].memory == {"awaiting": True}
    assert "[red]two[2J" in out
    assert err.split() == ["Thinking", "Thinking"]


def test_an_exchange_ends_when_nothing_is_awaited(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("done\nnever read\n"))
    Terminal(bot := Echo()).exchange("begin")
    assert [question.text for question in bot.questions] == ["begin", "done"]


def test_a_request_for_a_person_is_told_where_that_works(graph_over, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("I want a human\n상담원 연결해 주세요\n"))
    Terminal((bot := graph_over()).answerer).chat()
    out = capsys.readouterr().out
    assert "Slack and Discord" in out and "담당자" in out and not bot.searcher.queries


def test_an_offered_articles_number_shows_its_excerpt(graph_over, monkeypatch, capsys):
    article = Passage("docs", "a.md", "Refunds", "Run this:\n\n```\nrefund --all\n```")
    monkeypatch.setattr("sys.stdin", io.StringIO("How do I get a refund?\n1\n"))
    Terminal((bot := graph_over("No.", answers=False, related=(article,))).answerer).chat()
    offer, _, shown = capsys.readouterr().out.partition("Type its number")
    assert "refund --all" not in offer and "refund --all" in shown and "[1] Refunds: a.md" in shown
    assert len(bot.searcher.queries) == 1
