"""The calls and results that travel with a person's thread."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rag.text.links import without_addresses

KEY = "tool_calls"
CALLS_KEPT = 4
MAX_RESULT = 4000
"""Characters of JSON that the model sees, and the thread remembers, of one result."""
MAX_KEPT_BYTES = 16_000


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: Mapping[str, Any]
    result: Any

    @property
    def result_text(self) -> str:
        return self.result if isinstance(self.result, str) else _as_json(self.result)

    @property
    def request_text(self) -> str:
        return f"{self.name}({_as_json(self.arguments)})"

    @property
    def evidence(self) -> str:
        """What a reply is checked against. A link in an argument is the asker's, and no source."""
        return f"{without_addresses(self.request_text)} returned:\n{self.result_text}"


def bounded(result: Any) -> Any:
    text = result if isinstance(result, str) else _as_json(result)
    return result if len(text) <= MAX_RESULT else f"{text[:MAX_RESULT]}… (cut short)"


def recall(memory: Mapping[str, Any], allowed: Collection[str]) -> list[Call]:
    """Oldest first. A tool that is no longer allowed takes its results with it."""
    return [Call(**call) for call in memory.get(KEY, ()) if call["name"] in allowed]


def remember(memory: Mapping[str, Any], calls: Sequence[Call], awaiting: bool) -> dict[str, Any]:
    kept = [*memory.get(KEY, ()), *map(asdict, calls)][-CALLS_KEPT:]
    while len(_as_json(kept).encode(errors="replace")) > MAX_KEPT_BYTES:
        del kept[0]
    others = {key: value for key, value in memory.items() if key != "awaiting"}
    # Naming the tool tells its open request from a later question of the main graph's.
    waits = {"awaiting": calls[-1].name if calls else True} if awaiting else {}
    return {**others, KEY: kept, **waits}


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
