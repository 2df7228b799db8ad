"""What to say when no draft passed: an excerpt, or a notice that gives the true reason."""

import asyncio
from dataclasses import replace

from rag.errors import CitedeskError
from rag.exchange import Reply
from rag.nodes.replies import ask_back, excerpt_reply, unsure_reply, with_search
from rag.nodes.retrieve import is_out_of_scope, search_for
from rag.nodes.rewrite import local_query
from rag.notices import ask_in_notice
from rag.search.results import Found
from rag.state import Parts, State
from rag.text.catalogue import say


async def fallback(state: State, parts: Parts) -> State:
    if "node_error" in state:
        return failed(state, state["node_error"])
    language, verdict, best = state["run"].language, state.get("verdict"), _best(state["searches"])
    if (verdict and verdict.failure == "down") or state.get("rewrite_failed"):
        return await _without_the_model(state, parts)
    if best.ask_in:
        reply = Reply("document", "not_found", ask_in_notice(best.ask_in, language))
        return _notice(with_search(reply, best), "fallback: another language", state, parts)
    # A subject for which the operator calls a person is the business's own, covered or not.
    escalates = state.get("escalates", False)
    is_outside = is_out_of_scope(state["searches"]) or state.get("off_topic", False)
    off_topic = is_outside and not escalates
    nothing_close = off_topic or not (best.answers or best.related or escalates)
    read = parts.understander.likely_small_talk
    if nothing_close and (kind := await asyncio.to_thread(read, state["question"].text)):
        reply = with_search(Reply("greeting", "answered", say(kind, language)), best)
        return {"next": "reply", "reply": reply, "log": ["route: greeting"]}
    # Another try may well draw a better draft, so such a reply is not kept.
    drafts_failed = verdict is not None and verdict.grade != "research"
    if drafts_failed and best.answers:
        return _excerpt(best, language)
    if state["understanding"].vague or not state["question"].text:
        back = with_search(ask_back(state["question"], language), best)
        return {"next": "reply", "reply": back, "log": ["fallback: clarify"]}
    if off_topic:
        reply = Reply("scope", "out_of_scope", say("scope", language), off_topic=True)
        return _notice(with_search(reply, best), "route: scope", state, parts)
    update = _notice(unsure_reply(best, language), "fallback: not_found", state, parts)
    return {**update, "cache_key": None} if drafts_failed else update


def failed(state: State, error: Exception | None = None) -> State:
    fault = str(error) if isinstance(error, CitedeskError) else ""
    reply = Reply("document", "error", say("error", state["run"].language), fault=fault)
    if state["searches"]:
        reply = with_search(reply, _best(state["searches"]))
    return {"next": "reply", "reply": reply, "cache_key": None, "log": ["fallback: error"]}


def _best(searches: list[Found]) -> Found:
    """Among equals the first, which has all the asker's words and so the nearer articles."""
    return max(searches, key=lambda s: (not s.ask_in, s.answers, s.answers * s.confidence))


async def _without_the_model(state: State, parts: Parts) -> State:
    best = _best(state["searches"])
    update: State = {}
    if (
        not best.answers
        and state["run"].remaining > 1
        and (query := await local_query(state, parts))
    ):
        best = _best([best, await search_for(query, state, parts)])
        update = {"tried_queries": [query]}
    return update | (_excerpt(best, state["run"].language) if best.answers else failed(state))


def _excerpt(search: Found, language: str) -> State:
    reply = excerpt_reply(search, say("excerpt", language))
    reply = replace(reply, checks=(say("check_excerpt", language),))
    return {"next": "reply", "reply": reply, "cache_key": None, "log": ["fallback: excerpt"]}


def _notice(reply: Reply, log: str, state: State, parts: Parts) -> State:
    outside = parts.branches.outside
    edge = "outside" if outside and outside.wants(state["question"]) else "reply"
    return {"next": edge, "reply": reply, "log": [log]}
