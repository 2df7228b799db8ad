"""Reading what a chat model wrote."""

import json
import re
from typing import Any

MOST_JSON_STARTS = 200

_TAG = r"(?:think|thinking|reasoning|thought)"
_REASONING = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.DOTALL | re.IGNORECASE)
_CLOSING_TAG = re.compile(rf"</{_TAG}>", re.IGNORECASE)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def strip_reasoning(text: str) -> str:
    """Also handles a tag left open, and a closing tag whose opening was in the prompt template."""
    return _CLOSING_TAG.split(_REASONING.sub("", text))[-1].strip()


def extract_json(text: str, *keys: str) -> dict[str, Any] | None:
    """The last JSON object that has all `keys`."""
    return next(reversed(json_objects(text, *keys)), None)


def json_objects(text: str, *keys: str) -> list[dict[str, Any]]:
    """Those that have all `keys`, wherever they stand in prose or code fences."""
    text = strip_reasoning(text)
    decoder = json.JSONDecoder(strict=False)
    found, position = [], 0
    for _ in range(MOST_JSON_STARTS):
        if (start := text.find("{", position)) < 0:
            break
        position = start + 1
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if all(key in value for key in keys):
            found.append(value)
            position = end
    return found


def read_bool(value: object) -> bool | None:
    """The string "false" is false. None for what is neither."""
    return _TRUTH.get(str(value).strip().lower())
