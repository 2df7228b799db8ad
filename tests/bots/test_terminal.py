import io

from bots.terminal import Terminal
from rag.exchange import Reply, Turn


class Echo:
    def __init__(self):
        self.questions = []

    async def answer(self, question, on_step=None):
        self.questions.append(question)
        on_step("Thinking")
        memory = {"awaiting": question.text != "done"}
        return Reply("document", "answered", f"[red]{question.text}\x1b[2J", memory=memory)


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
