"""A small LangGraph whose nodes work on one object and name the node that follows."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, Generic, Literal, TypedDict, TypeVar, get_args, get_type_hints

MAX_STEPS = 25

Done = Literal["done"]
T = TypeVar("T")


class _State(TypedDict):
    work: Any
    following: str


class Subgraph(Generic[T]):
    """The first node starts. A node's edges are the literals of its return type."""

    def __init__(self, *nodes: Callable[[T], Awaitable[str]]) -> None:
        self._nodes = {node.__name__.lstrip("_"): node for node in nodes}

    async def run(self, work: T) -> None:
        graph = vars(self).get("compiled") or await asyncio.to_thread(lambda: self.compiled)
        await graph.ainvoke({"work": work}, {"recursion_limit": MAX_STEPS})

    @cached_property
    def compiled(self) -> Any:
        from langgraph.graph import END, StateGraph

        graph = StateGraph(_State)
        for name, node in self._nodes.items():
            targets = get_args(get_type_hints(node)["return"])
            graph.add_node(name, _as_node(node))
            graph.add_conditional_edges(
                name,
                _following,
                {target: END if target == "done" else target for target in targets},
            )
        graph.set_entry_point(next(iter(self._nodes)))
        return graph.compile()


def _as_node(node: Callable[[Any], Awaitable[str]]) -> Any:
    async def step(state: _State) -> dict[str, str]:
        return {"following": await node(state["work"])}

    return step


async def _following(state: _State) -> str:
    return state["following"]
