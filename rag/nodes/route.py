"""Decides what kind of message this is. Calls no model."""

import asyncio
import re
from dataclasses import replace

from rag.calc.arithmetic import calculate
from rag.errors import CitedeskError
from rag.exchange import Act, Question, Reply
from rag.nodes.follow import adds_to_the_case, latest_question
from rag.nodes.replies import ask_back
from rag.nodes.retrieve import search_for
from rag.routing.understanding import Understanding
from rag.search.repeats import Case
from rag.state import Parts, State
from rag.text.catalogue import say

LONGEST_QUESTION = 10_000
COURTESIES: dict[Act, str] = {
    "closes": "closed",
    "drops": "dropped",
    "wants_person": "terminal_no_human",
}
"""The desk calls a person in place of posting the last."""

_SUM_OR_CODE = re.compile(r"\D*?(\d{3,}[-/x]\d+)\D*")


async def route(state: State, parts: Parts) -> State:
    question, language = state["question"], state["run"].language
    if len(question.text) > LONGEST_QUESTION:
        text = say("too_long", language, limit=LONGEST_QUESTION)
        return _reply(
            Reply("document", "clarify", text, memory={"awaiting": True}), "clarify: too long"
        )
    if state.get("in_vain"):
        return {"next": "follow"}
    if _wanted("quiz", state, parts):
        return {"next": "quiz"}
    if question.memory.get("awaiting") and _wanted("tools", state, parts):
        return {"next": "tools"}
    understood, escalates = await asyncio.to_thread(_understand, question, parts)
    update = await _by_act(understood, state, parts)
    return {**update, "understanding": understood, "escalates": escalates}


def _understand(question: Question, parts: Parts) -> tuple[Understanding, bool]:
    if question.history or question.memory:
        understood = parts.understander.understand(question.text, question.history)
    else:
        understood = parts.understander.understand_first(question.text)
    if Case.of(question).offered:
        understood = understood.after_an_offer()
    escalates = parts.understander.matches_subject(question.text, parts.escalate)
    if question.files and understood.act == "chats" and understood.small_talk == "hello":
        understood = replace(understood, act="points")
    return replace(understood, act=question.act or understood.act), escalates


async def _by_act(understood: Understanding, state: State, parts: Parts) -> State:
    question, language = state["question"], state["run"].language
    if understood.act == "chats" or understood.act in COURTESIES:
        key = COURTESIES.get(understood.act) or understood.small_talk or "hello"
        offers = understood.act == "wants_person"
        if offers and not question.reaches_staff:
            key = "no_person_here"
        text = await _small_talk(key, state, parts)
        return _reply(Reply("greeting", "answered", text, offers_person=offers))
    if (sum_ := calculate(question.text)) and not await _is_documented_code(state, parts):
        text = say(sum_.problem, language) if sum_.problem else sum_.text
        return _reply(Reply("calc", "answered", text))
    if understood.act in ("points", "pushes_back"):
        return {"next": "follow"}
    if _wanted("tools", state, parts):
        return {"next": "tools"}
    if adds_to_the_case(question, understood):
        return {"next": "follow"}
    # A vague message takes its subject from its files or its thread, if there is one.
    if understood.vague and not question.files:
        at = await asyncio.to_thread(latest_question, question.history, parts.understander)
        if at is None:
            return _reply(ask_back(question, language), "clarify: too vague to search")
    return {"next": "document", "query": question.text, "log": ["route: document"]}


async def _small_talk(key: str, state: State, parts: Parts) -> str:
    language, translates = state["run"].language, bool(parts.writer_for(state["question"]))
    introductions = {"hello": parts.introduction.hello, "abilities": parts.introduction.abilities}
    if key not in introductions:
        return say(key, language)
    return await asyncio.to_thread(introductions[key], language, translates=translates)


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
