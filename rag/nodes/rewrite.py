"""Finds a query that has not been tried."""

import asyncio
import logging
import re

from rag.models.chat import CallsSpentError, ModelError
from rag.prompts import NOT_ENOUGH, rewrite_prompt
from rag.state import Parts, State
from rag.text.catalogue import say

logger = logging.getLogger(__name__)

MOST_RESEARCHES = 2
LONGEST_QUERY = 300
CALLS_FOR_A_RESEARCH = 3
"""The query, the draft and its verdict."""


async def rewrite(state: State, parts: Parts) -> State:
    question, run = state["question"], state["run"]
    writer = parts.writer_for(question)
    spent = (
        writer and state["researches"] and run.max_llm_calls - run.llm_calls < CALLS_FOR_A_RESEARCH
    )
    if state["researches"] >= MOST_RESEARCHES or spent:
        return {"next": "giveup"}
    run.step(say("step_rewrite", run.language))
    update: State = {"researches": state["researches"] + 1, "rewrite_failed": False}
    query = None
    if writer:
        language = state["searches"][0].ask_in or run.language
        try:
            prompt = rewrite_prompt(question, state["tried_queries"], language)
            query = _untried(_read_query((await writer.model.complete(prompt, run)).text), state)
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


def _read_query(text: str) -> str:
    lines = [line for line in text.splitlines() if re.search(r"\w", line) and "```" not in line]
    first = next((line for line in lines if not line.rstrip().endswith(":")), "")
    query = re.sub(r"^(?:(?:new |search )*query:|[-*] )", "", first, flags=re.I).strip(" \"'`*")
    return "" if NOT_ENOUGH in query else query[:LONGEST_QUERY]


def _untried(query: str | None, state: State) -> str | None:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", text.casefold())

    return query if query and words(query) not in map(words, state["tried_queries"]) else None
