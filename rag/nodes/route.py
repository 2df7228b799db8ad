"""Decides what kind of message this is. Calls no model."""

import re

from rag.calc.arithmetic import calculate
from rag.errors import CitedeskError
from rag.exchange import Intent, Outcome, Question, Reply
from rag.nodes.retrieve import search_for
from rag.notices import all_notices, notice
from rag.routing.chatter import is_small_talk, small_talk
from rag.routing.questions import is_vague
from rag.state import Parts, State

LONGEST_QUESTION = 10_000

_SUM_OR_CODE = re.compile(r"\D*?(\d{3,}[-/x]\d+)\D*")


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
    if (sum_ := calculate(question.text)) and not await _is_documented_code(state, parts):
        text = notice(sum_.problem, language) if sum_.problem else sum_.text
        return _reply("calc", "answered", text)
    if _wanted("tools", state, parts):
        return {"next": "tools"}
    if _names_no_subject(question):
        if not _just_asked_back(question):
            return _reply("document", "clarify", notice("clarify", language), "too vague to search")
        return _reply("document", "not_found", notice("not_found", language))
    return {"next": "document", "query": question.text, "log": ["route: document"]}


def _wanted(name: str, state: State, parts: Parts) -> bool:
    branch = getattr(parts.branches, name)
    return bool(branch and name not in state["asked_branches"] and branch.wants(state["question"]))


async def _is_documented_code(state: State, parts: Parts) -> bool:
    """Only the docs can tell whether "500-12" is a sum or an error code."""
    if not (code := _SUM_OR_CODE.fullmatch(state["question"].text)):
        return False
    try:
        found = (await search_for(code[1], state, parts)).found
    except CitedeskError:
        return False
    whole = re.compile(rf"(?<!\d){code[1]}(?!\d)")
    return any(whole.search(hit.passage.search_text) for hit in found.hits)


def _names_no_subject(question: Question) -> bool:
    said = [turn.text for turn in question.history if turn.role == "user"]
    return is_vague(question.text) and all(is_vague(t) or is_small_talk(t) for t in said)


def _just_asked_back(question: Question) -> bool:
    answered = [turn.text for turn in question.history if turn.role == "assistant"]
    wordings = all_notices()["clarify"].values()
    return bool(answered) and any(wording in answered[-1] for wording in wordings)


def _reply(intent: Intent, outcome: Outcome, text: str, why: str = "") -> State:
    return {
        "next": "reply",
        "reply": Reply(intent, outcome, text, memory={"awaiting": True} if why else {}),
        "log": [f"route: {intent}", *([f"clarify: {why}"] if why else [])],
    }
