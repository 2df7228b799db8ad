"""Decides what kind of message this is. Calls no model."""

import re

from rag.calc.arithmetic import calculate
from rag.errors import CitedeskError
from rag.exchange import Reply
from rag.nodes.clarify import ask_back, has_nothing_to_search
from rag.nodes.retrieve import search_for
from rag.routing.chatter import small_talk
from rag.state import Parts, State
from rag.text.catalogue import say

LONGEST_QUESTION = 10_000

_SUM_OR_CODE = re.compile(r"\D*?(\d{3,}[-/x]\d+)\D*")


async def route(state: State, parts: Parts) -> State:
    question, language = state["question"], state["run"].language
    if len(question.text) > LONGEST_QUESTION:
        text = say("too_long", language, limit=LONGEST_QUESTION)
        return _reply(
            Reply("document", "clarify", text, memory={"awaiting": True}), "clarify: too long"
        )
    if _wanted("quiz", state, parts):
        return {"next": "quiz"}
    if question.memory.get("awaiting") and _wanted("tools", state, parts):
        return {"next": "tools"}
    if kind := small_talk(question.text):
        return _reply(Reply("greeting", "answered", say(kind, language)))
    if (sum_ := calculate(question.text)) and not await _is_documented_code(state, parts):
        text = say(sum_.problem, language) if sum_.problem else sum_.text
        return _reply(Reply("calc", "answered", text))
    if _wanted("tools", state, parts):
        return {"next": "tools"}
    if has_nothing_to_search(question):
        if reply := ask_back(question, language):
            return _reply(reply, "clarify: too vague to search")
        return _reply(Reply("document", "not_found", say("not_found", language)))
    return {"next": "document", "query": question.text, "log": ["route: document"]}


def _wanted(name: str, state: State, parts: Parts) -> bool:
    branch = getattr(parts.branches, name)
    return bool(branch and name not in state["asked_branches"] and branch.wants(state["question"]))


async def _is_documented_code(state: State, parts: Parts) -> bool:
    """Only the docs can tell whether "500-12" is a sum or an error code."""
    if not (code := _SUM_OR_CODE.fullmatch(state["question"].text)):
        return False
    try:
        found = await search_for(code[1], state, parts)
    except CitedeskError:
        return False
    whole = re.compile(rf"(?<!\d){code[1]}(?!\d)")
    return any(whole.search(hit.search_text) for hit in found.hits)


def _reply(reply: Reply, *log: str) -> State:
    return {"next": "reply", "reply": reply, "log": [f"route: {reply.intent}", *log]}
