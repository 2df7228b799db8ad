"""The example messages that the classifier is fitted from."""

import re
import unicodedata
from pathlib import Path
from typing import Literal, cast, get_args

from rag.text.markdown import one_line

Label = Literal[
    "question",
    "follow_up",
    "detail",
    "vague",
    "preface",
    "pushback",
    "pointer",
    "solved",
    "dropped",
    "person",
    "nudge",
    "hello",
    "thanks",
    "goodbye",
    "abilities",
    "remark",
    "to_others",
    "agreed",
    "declined",
    "noted",
]
LABELS: tuple[Label, ...] = get_args(Label)
EXAMPLES = Path(__file__).with_name("examples.txt")


def read_examples(path: Path = EXAMPLES) -> list[tuple[str, Label]]:
    _, *sections = re.split(r"(?m)^\[(\w+)\]$", path.read_text(encoding="utf-8"))
    if unknown := set(sections[::2]) - set(LABELS):
        raise ValueError(f"{path} has unknown headings: {', '.join(sorted(unknown))}")
    return [
        (text, cast(Label, label))
        for label, lines in zip(sections[::2], sections[1::2], strict=True)
        for text in re.split(r" \| |\n", lines)
        if text
    ]


def as_compared(text: str) -> str:
    """Letter case, spacing and a closing stop make no difference to what a message means."""
    text = one_line(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    return text.rstrip(".!~ \ufe0f") or text
