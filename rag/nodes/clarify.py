"""The one clarifying question for a message that names no subject."""

from itertools import pairwise

from rag.calc.arithmetic import calculate
from rag.exchange import Question, Reply
from rag.routing.chatter import is_small_talk
from rag.routing.questions import is_vague
from rag.text.catalogue import say


def has_nothing_to_search(question: Question) -> bool:
    """A vague message takes its subject from the thread, if the thread has one."""
    said = [turn.text for turn in question.history if turn.role == "user"]
    return is_vague(question.text) and all(
        is_vague(text) or is_small_talk(text) or calculate(text) for text in said
    )


def ask_back(question: Question, language: str) -> Reply | None:
    """None if the message is not vague, or so was the last, to which the bot asked back."""
    just_asked = any(
        (said.role, answer.role) == ("user", "assistant") and is_vague(said.text)
        for said, answer in pairwise(question.history[-2:])
    )
    if just_asked or not is_vague(question.text):
        return None
    return Reply("document", "clarify", say("clarify", language), memory={"awaiting": True})
