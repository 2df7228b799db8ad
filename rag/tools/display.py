"""A tool's result as people read it, when no model words it."""

from collections.abc import Mapping
from typing import Any

from rag.text.catalogue import say
from rag.text.markdown import literal
from rag.tools.memory import Call
from rag.tools.places import finder
from rag.tools.places.display import describe


def plainly(call: Call, language: str) -> str:
    if call.name == finder.NAME and isinstance(call.result, Mapping):
        return describe(call.result, language)
    heading = say("tool_returned", language, name=literal(call.name))
    return f"{heading}\n\n{_listed(call.result) or say('tool_nothing', language)}"


def _listed(result: Any) -> str:
    if isinstance(result, Mapping):
        return "\n".join(f"- {_inline({key: value})}" for key, value in result.items())
    if isinstance(result, list):
        return "\n".join(f"- {_inline(item)}" for item in result)
    return _inline(result)


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{literal(key)}: {_inline(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(map(_inline, value))
    return "" if value is None else literal(value)
