"""The optional subgraphs. Each replies, or hands the question back."""

from dataclasses import replace

from rag.branches import Branch
from rag.exchange import Question
from rag.state import Parts, State


async def quiz(state: State, parts: Parts) -> State:
    return await _ask("quiz", parts.branches.quiz, state)


async def tools(state: State, parts: Parts) -> State:
    return await _ask("tools", parts.branches.tools, state)


async def outside(state: State, parts: Parts) -> State:
    """Follows a notice, which stands if the branch has nothing better."""
    branch = parts.branches.outside
    if not (branch and (found := await branch.reply(_own(state), state["run"]))):
        return {"next": "reply", "cache_key": None, "log": ["outside: handed back"]}
    kept = ("retrieved", "generation", "related", "off_topic")
    reply = replace(found, **{name: getattr(state["reply"], name) for name in kept})
    return {"next": "reply", "reply": reply, "cache_key": None, "log": list(found.log)}


def _own(state: State) -> Question:
    """A branch may call out, so it gets nothing but what the asker told the bot."""
    question = state["question"]
    history = tuple(turn for turn in question.history if turn.own and turn.speaker == "asker")
    return replace(question, history=history, files=(), pointed_at=None)


async def _ask(name: str, branch: Branch | None, state: State) -> State:
    reply = await branch.reply(_own(state), state["run"]) if branch else None
    if reply is None:
        return {"next": "handed back", "asked_branches": [name], "log": [f"{name}: handed back"]}
    log = [f"route: {reply.intent}", *reply.log]
    return {"next": "reply", "reply": reply, "answered_by": name, "log": log}
