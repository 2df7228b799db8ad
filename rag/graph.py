"""The graph's wiring. A node names the edge to take in `next`; if it raises, that is "error"."""

import logging
from collections.abc import Awaitable, Callable, Hashable

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from rag.errors import CitedeskError
from rag.nodes.branches import outside, quiz, tools
from rag.nodes.fallback import failed, fallback
from rag.nodes.follow import follow
from rag.nodes.generate import generate
from rag.nodes.retrieve import recall, retrieve
from rag.nodes.rewrite import rewrite
from rag.nodes.route import route
from rag.nodes.verify import verify
from rag.state import Parts, State

logger = logging.getLogger(__name__)

Node = Callable[[State, Parts], Awaitable[State]]
Graph = CompiledStateGraph[State, None, State, State]

EDGES: dict[Node, dict[Hashable, str]] = {
    route: {
        "reply": END,
        "quiz": "quiz",
        "tools": "tools",
        "follow": "follow",
        "document": "recall",
    },
    follow: {"reply": END, "pointed": "route", "document": "recall"},
    quiz: {"reply": END, "handed back": "route"},
    tools: {"reply": END, "handed back": "route"},
    recall: {"reply": END, "new": "retrieve"},
    retrieve: {
        "found": "generate",
        "research": "rewrite",
        "scope": "fallback",
        "giveup": "fallback",
    },
    generate: {"draft": "verify", "nothing new": "fallback"},
    verify: {"pass": END, "retry": "generate", "research": "rewrite", "giveup": "fallback"},
    rewrite: {"query": "retrieve", "giveup": "fallback"},
    fallback: {"reply": END, "outside": "outside"},
    outside: {"reply": END},
}
MOST_STEPS = 40
"""Above the longest path that the counts of retries and researches allow."""


def build_graph(parts: Parts) -> Graph:
    graph = StateGraph(State)
    for node, edges in EDGES.items():
        graph.add_node(node.__name__, _guarded(node, parts))  # type: ignore[call-overload]
        on_error: dict[Hashable, str] = {} if node is fallback else {"error": "fallback"}
        graph.add_conditional_edges(node.__name__, _chosen_edge, on_error | edges)
    graph.add_edge(START, "route")
    return graph.compile()


async def _chosen_edge(state: State) -> str:
    return state["next"]


def _guarded(node: Node, parts: Parts) -> Callable[[State], Awaitable[State]]:
    async def guarded(state: State) -> State:
        try:
            return await node(state, parts)
        except Exception as error:
            # The caller reports a set-up problem, from the reply's `fault`.
            level = logging.INFO if isinstance(error, CitedeskError) else logging.ERROR
            logger.log(level, "The %s step failed", node.__name__, exc_info=True)
            if node is fallback:
                return failed(state, error)
            log = [f"{node.__name__}: raised {type(error).__name__}"]
            return {"next": "error", "node_error": error, "log": log}

    return guarded
