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
    update = await _ask("outside", parts.branches.outside, state)
    if reply := update.get("reply"):
        from_docs = state["reply"]
        update["reply"] = replace(
            reply,
            retrieved=reply.retrieved or from_docs.retrieved,
            generation=reply.generation or from_docs.generation,
            related=reply.related or from_docs.related,
            off_topic=from_docs.off_topic,
        )
    return {**update, "next": "reply", "cache_key": None}


async def _ask(name: str, branch: Branch | None, state: State) -> State:
    reply = await branch.reply(state["question"], state["run"]) if branch else None
    if reply is None:
        return {"next": "handed back", "asked_branches": [name], "log": [f"{name}: handed back"]}
    routed = [] if name == "outside" else [f"route: {reply.intent}"]
    return {"next": "reply", "reply": reply, "answered_by": name, "log": [*routed, *reply.log]}
