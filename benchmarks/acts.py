"""How well messages are understood: `python -m benchmarks.acts [DATA]`.

Scores the messages in messages.txt that are not among the examples. DATA/ray-docs/traffic.jsonl
holds real questions, as rows of {question}.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders
from rag.models.encoders import MULTILINGUAL_EMBEDDER
from rag.routing.classifier import is_latin
from rag.routing.examples import as_compared, read_examples
from rag.routing.understanding import ACTS, Understander


def score(name: str, understander: Understander) -> None:
    known = {as_compared(text) for text, _ in read_examples()}
    right, dismissed = defaultdict(list), []
    for text, label in read_examples(Path(__file__).with_name("messages.txt")):
        if as_compared(text) in known:
            continue
        found, act = understander.understand(text, answered=True), ACTS.get(label, "asks")
        for group in ("all", "English" if is_latin(text) else "Korean", act):
            right[group].append(found.act == act)
        if act == "asks":
            dismissed.append(found.is_social or found.act == "calculates")
    print(name)
    for group, marks in sorted(right.items()):
        print(f"  {group}: {sum(marks) / len(marks):.3f} ({sum(marks)}/{len(marks)})")
    print(f"  questions taken for small talk or sums: {sum(dismissed)}/{len(dismissed)}")


def traffic(path: Path, understander: Understander) -> None:
    """The rows have no labels, so all that do not ask are listed to be read."""
    texts = [json.loads(line)["question"] for line in path.read_text("utf-8").splitlines()]
    acts = [(understander.understand(text).act, text) for text in texts]
    print(f"ray-docs traffic: {dict(Counter(act for act, _ in acts))}")
    print("".join(f"  {act}: {text!r}\n" for act, text in acts if act != "asks"), end="")


def main(data: str = "") -> None:
    encoders = build_encoders(Settings())
    index = SimpleNamespace(view=lambda: SimpleNamespace(embedding_model=MULTILINGUAL_EMBEDDER))
    score("English index", Understander(encoders))
    score("Multilingual index", Understander(encoders, index))
    score("Spelling alone", Understander())
    if data:
        traffic(Path(data, "ray-docs", "traffic.jsonl"), Understander(encoders))


if __name__ == "__main__":
    main(*sys.argv[1:])
