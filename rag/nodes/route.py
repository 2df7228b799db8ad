"""Decides what kind of message this is. Needs neither the index nor a model."""

from rag.calc.arithmetic import calculate
from rag.exchange import Intent, Outcome, Question, Reply
from rag.notices import all_notices, notice
from rag.routing.chatter import is_small_talk, small_talk
from rag.routing.questions import is_vague
from rag.state import Parts, State

LONGEST_QUESTION = 10_000


async def route(state: State, parts: Parts) -> State:
    question, language = state["question"], state["run"].language
    if len(question.text) > LONGEST_QUESTION:
        text = notice("too_long", language, limit=LONGEST_QUESTION)
        return _reply("document", "clarify", text, "too long")
    if _wanted("quiz", state, parts):
        return {"next": "quiz"}
    if question.memory.get("awaiting") and _wanted("tools", state, parts):
        return {"next": "tools"}
    if kind := small_talk(question.text):
        return _reply("greeting", "answered", notice(kind, language))
    if sum_ := calculate(question.text):
        text = notice(sum_.problem, language) if sum_.problem else sum_.text
        return _reply("calc", "answered", text)
    if _wanted("tools", state, parts):
        return {"next": "tools"}
    if _needs_clarifying(question):
        return _reply("document", "clarify", notice("clarify", language), "too vague to search")
    return {"next": "document", "query": question.text, "log": ["route: document"]}


def _wanted(name: str, state: State, parts: Parts) -> bool:
    branch = getattr(parts.branches, name)
    return bool(branch and name not in state["asked_branches"] and branch.wants(state["question"]))


def _needs_clarifying(question: Question) -> bool:
    """Not when the thread already names a subject, and never twice in a row."""
    if not is_vague(question.text):
        return False
    said = [turn.text for turn in question.history if turn.role == "user"]
    answered = [turn.text for turn in question.history if turn.role == "assistant"]
    if answered and any(wording in answered[-1] for wording in all_notices()["clarify"].values()):
        return False
    return all(is_vague(text) or is_small_talk(text) for text in said)


def _reply(intent: Intent, outcome: Outcome, text: str, why: str = "") -> State:
    return {
        "next": "reply",
        "reply": Reply(intent, outcome, text, memory={"awaiting": True} if why else {}),
        "log": [f"route: {intent}", *([f"clarify: {why}"] if why else [])],
    }
