"""The optional subgraphs. Each replies, or hands the question back."""

from dataclasses import replace

from rag.branches import Branch
from rag.state import Parts, State


async def quiz(state: State, parts: Parts) -> State:
    return await _ask("quiz", parts.branches.quiz, state)


async def tools(state: State, parts: Parts) -> State:
    return await _ask("tools", parts.branches.tools, state)


async def outside(state: State, parts: Parts) -> State:
    """Follows a notice, which stands if the branch has nothing better."""
    branch = parts.branches.outside
    if not (branch and (found := await branch.reply(state["question"], state["run"]))):
        return {"next": "reply", "cache_key": None, "log": ["outside: handed back"]}
    kept = ("retrieved", "generation", "related", "off_topic")
    reply = replace(found, **{name: getattr(state["reply"], name) for name in kept})
    return {"next": "reply", "reply": reply, "cache_key": None, "log": list(found.log)}


async def _ask(name: str, branch: Branch | None, state: State) -> State:
    reply = await branch.reply(state["question"], state["run"]) if branch else None
    if reply is None:
        return {"next": "handed back", "asked_branches": [name], "log": [f"{name}: handed back"]}
    log = [f"route: {reply.intent}", *reply.log]
    return {"next": "reply", "reply": reply, "answered_by": name, "log": log}
