"""Finds a query that has not been tried."""

import asyncio
import logging
import re

from rag.drafts.reading import read_query
from rag.models.chat import CallsSpentError, ModelError
from rag.prompts import rewrite_prompt
from rag.state import Parts, State
from rag.text.catalogue import say

logger = logging.getLogger(__name__)

MOST_SEARCHES = 2
"""A third finds nothing that the second missed. One that only asks for a translation is free."""
CALLS_FOR_AN_ANSWER = 2
"""The draft and its verdict."""


def may_search_again(state: State) -> bool:
    searches, run = state["searches"], state["run"]
    has_calls = run.max_llm_calls - run.llm_calls >= CALLS_FOR_AN_ANSWER
    return has_calls and len(searches) - bool(searches[0].ask_in) < MOST_SEARCHES


async def rewrite(state: State, parts: Parts) -> State:
    """A writer that has read passages has already named its query, or knows none. Only before
    that is the model asked for one: to translate, or when the search found nothing at all."""
    question, run = state["question"], state["run"]
    if not may_search_again(state):
        return {"next": "giveup"}
    run.step(say("step_rewrite", run.language))
    update: State = {"rewrite_failed": False}
    query = None
    # A query is stored, so it must not come from a model that was shown the files.
    if (draft := state.get("draft")) and not question.files:
        query = _untried(draft.query, state)
    elif writer := parts.writer_for(question):
        language = state["searches"][0].ask_in or run.language
        try:
            prompt = rewrite_prompt(question, state["tried_queries"], language)
            query = _untried(read_query((await writer.model.complete(prompt, run)).text), state)
        except ModelError as error:
            if not isinstance(error, CallsSpentError):
                logger.warning("The chat model failed: %s", error)
                update |= {"rewrite_failed": True, "cache_key": None}
    if not (query := query or await local_query(state, parts)):
        return {**update, "next": "giveup", "log": ["rewrite: no other query"]}
    return {**update, "next": "query", "query": query, "log": [f"rewrite: {query}"]}


async def local_query(state: State, parts: Parts) -> str | None:
    question, tried = state["question"], state["tried_queries"]
    return _untried(await asyncio.to_thread(parts.searcher.rewrite, question, tried), state)


def _untried(query: str | None, state: State) -> str | None:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", text.casefold())

    return query if query and words(query) not in map(words, state["tried_queries"]) else None
