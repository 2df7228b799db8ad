"""Writes a draft with the chat model. Without one, the search's best excerpt is the draft."""

import asyncio
from collections.abc import Iterator

from rag.exchange import Question
from rag.nodes.rewrite import may_search_again
from rag.passage import Passage
from rag.search.repeats import Shown
from rag.search.results import Found, Searcher
from rag.state import Parts, State
from rag.text.catalogue import say

MOST_PASSAGES = 6
COMPLETED = 2
"""So many of the best passages get their neighbours."""
AHEAD_OF_NEIGHBOURS = 4
"""When room is short, only the passages after these give way to a neighbour."""
# Leaves room for the thread and the answer in the 4,000 tokens that small local servers allow.
MOST_PASSAGE_CHARACTERS = 7000


async def generate(state: State, parts: Parts) -> State:
    question, run = state["question"], state["run"]
    if not (writer := parts.writer_for(question)):
        run.step(say("step_quote", run.language))
        return {"next": "draft", "log": ["generate: excerpt"]}
    if is_retry := state["next"] == "retry":
        passages = state["passages"]
    else:
        passages = await asyncio.to_thread(
            passages_for_model, question, state["searches"][-1], parts.searcher
        )
        if set(passages) <= set(state.get("passages", ())):
            return {"next": "nothing new", "log": ["generate: no new passage"]}
    run.step(say("step_write", run.language))
    again = (state["draft"].text, state["verdict"].reason) if is_retry else ()
    draft = await writer.write(question, passages, run, *again, may_search=may_search_again(state))
    log = "failed" if draft.failure else f"a draft from {len(passages)} passages"
    return {"next": "draft", "passages": passages, "draft": draft, "log": [f"generate: {log}"]}


def passages_for_model(question: Question, search: Found, searcher: Searcher) -> list[Passage]:
    quoted = [passage for passage, _ in search.quotable.parts] if search.quotable else []
    best = list(dict.fromkeys([*search.hits[:1], *quoted, *search.hits]))[:MOST_PASSAGES]
    shown = Shown(question)
    neighbours = [
        neighbour
        for passage in best[:COMPLETED]
        for neighbour in _cut_off_from(passage, *searcher.neighbours(question, passage))
        if not shown.holds(neighbour)
    ]
    chosen: list[Passage] = []
    room = MOST_PASSAGE_CHARACTERS
    for passage in dict.fromkeys([*best[:AHEAD_OF_NEIGHBOURS], *neighbours, *best]):
        if not chosen or len(passage.search_text) <= room:
            chosen.append(passage)
            room -= len(passage.search_text)
    return chosen


def _cut_off_from(
    passage: Passage, before: Passage | None, after: Passage | None
) -> Iterator[Passage]:
    if after and _goes_on(passage, after):
        yield after
    if before and _goes_on(before, passage):
        yield before


def _goes_on(first: Passage, second: Passage) -> bool:
    """A long section was cut in two, or a lead-in's steps have a heading of their own."""
    return first.headings == second.headings or first.text.endswith((":", "："))
