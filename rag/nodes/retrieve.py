"""Looks for a reply to the same question, and else for passages."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

from rag.cache import question_key
from rag.search.results import Found
from rag.state import Parts, State
from rag.text.catalogue import say

T = TypeVar("T")


async def recall(state: State, parts: Parts) -> State:
    question = state["question"]

    def identify() -> tuple[str, Hashable]:
        revision = parts.searcher.revision()
        taught = parts.approved.revision() if parts.approved else ""
        approved = parts.approved.passages(question) if parts.approved else ()
        return revision, (taught, question_key(question, approved))

    # Also where nothing is cached: the search goes by what `approved.revision` has read.
    revision, key = await _within_the_deadline(identify, state, parts)
    if not parts.cache.size or question.files or question.act == "pushes_back":
        return {"next": "new"}
    if reply := parts.cache.get(revision, key):
        return {"next": "reply", "reply": reply, "log": ["cache: hit", *reply.log]}
    return {"next": "new", "cache_key": (revision, key, len(state["log"]))}


async def retrieve(state: State, parts: Parts) -> State:
    run, query = state["run"], state["query"]
    run.step(say("step_search", run.language))
    found = await search_for(query, state, parts)
    update: State = {"searches": [found], "tried_queries": [query]}
    if found.ask_in:
        can_translate = parts.writer_for(state["question"]) is not None
        edge, log = "research" if can_translate else "giveup", f"the docs are in {found.ask_in}"
    elif is_out_of_scope([*state["searches"], found]):
        edge, log = "scope", "off topic"
    else:
        edge, log = "found" if found.hits else "research", f"{len(found.hits)} passages"
    return {**update, "next": edge, "log": [f"retrieve: {log}"]}


def is_out_of_scope(searches: list[Found]) -> bool:
    """The first search that could read the question decides."""
    return next((found.off_topic for found in searches if not found.ask_in), False)


async def search_for(query: str, state: State, parts: Parts) -> Found:
    search = partial(parts.searcher.search, state["question"], query)
    result = await _within_the_deadline(search, state, parts)
    parts.has_searched = True
    return result


async def _within_the_deadline(work: Callable[[], T], state: State, parts: Parts) -> T:
    # The first search may have to download the encoders, which giving up would not stop.
    async with asyncio.timeout(max(state["run"].remaining, 0) if parts.has_searched else None):
        return await asyncio.to_thread(work)
