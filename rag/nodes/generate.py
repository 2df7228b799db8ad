"""Writes a draft with the chat model. Without one, the search's best excerpt is the draft."""

from rag.nodes.rewrite import may_search_again
from rag.passage import Passage
from rag.search.results import Found
from rag.state import Parts, State
from rag.text.catalogue import say

MOST_PASSAGES = 6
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
        passages = passages_for_model(state["searches"][-1])
        if set(passages) <= set(state.get("passages", ())):
            return {"next": "nothing new", "log": ["generate: no new passage"]}
    run.step(say("step_write", run.language))
    again = (state["draft"].text, state["verdict"].reason) if is_retry else ()
    draft = await writer.write(question, passages, run, *again, may_search=may_search_again(state))
    log = "failed" if draft.failure else f"a draft from {len(passages)} passages"
    return {"next": "draft", "passages": passages, "draft": draft, "log": [f"generate: {log}"]}


def passages_for_model(search: Found) -> list[Passage]:
    quoted = [passage for passage, _ in search.quotable.parts] if search.quotable else []
    chosen: list[Passage] = []
    room = MOST_PASSAGE_CHARACTERS
    for passage in list(dict.fromkeys([*search.hits[:1], *quoted, *search.hits]))[:MOST_PASSAGES]:
        if not chosen or len(passage.search_text) <= room:
            chosen.append(passage)
            room -= len(passage.search_text)
    return chosen
