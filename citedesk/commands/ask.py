import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rag.errors import CitedeskError, UsageError
from rag.text.json_line import json_line

if TYPE_CHECKING:
    from rag.exchange import Answerer


def ask(
    question: Annotated[
        list[str] | None, typer.Argument(help="The question.", metavar="QUESTION")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply object.")] = False,
    batch: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Answer JSON Lines of {id, question, history}; - reads stdin."
        ),
    ] = None,
) -> None:
    """Answer one question, or a file of them."""
    text = " ".join(question or ()).strip()
    if unknown := [word for word in question or () if word[:2] == "--" and " " not in word]:
        raise UsageError(f"There is no option {unknown[0]}. Put the whole question in quotes.")
    if bool(text) == bool(batch):
        raise UsageError(
            'Give either a question, as in citedesk ask "How do I…?", or --batch FILE.'
        )
    if batch:
        _answer_file(_answerer(), batch)
        return
    with _no_garbage_collection():
        _answer_one(_answerer(), text, as_json)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Loading makes many objects and no garbage, so collecting, also at exit, only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _answerer() -> "Answerer":
    from citedesk.settings import load_settings
    from citedesk.wiring.answers import build_answerer
    from citedesk.wiring.sample import own_or_sample

    return build_answerer(own_or_sample(load_settings()))


def _answer_one(answerer: "Answerer", text: str, as_json: bool) -> None:
    import asyncio

    from rag.exchange import Question

    reply = asyncio.run(answerer.answer(Question(text)))
    if as_json:
        print(json_line({"id": None, **reply.to_json()}))
    elif not reply.fault:
        from bots.terminal import printable, source_lines

        print(printable(f"{reply.text}\n\n" + "\n".join(source_lines(reply))).rstrip())
    if reply.fault:
        raise CitedeskError(reply.fault)


def _answer_file(answerer: "Answerer", path: Path) -> None:
    import asyncio

    from citedesk.batch import run_batch
    from rag.evaluation.questions import question_of
    from rag.exchange import Reply

    faults = []
    with asyncio.Runner() as runner:

        def answer(values: dict[str, Any]) -> dict[str, Any]:
            reply = runner.run(answerer.answer(question_of(values)))
            faults.append(reply.fault)
            return reply.to_json()

        run_batch(path, answer, Reply("document", "error", "").to_json(), "Answering")
    if fault := next(filter(None, faults), ""):
        raise CitedeskError(fault)


def register(app: typer.Typer) -> None:
    # A sum may start with a minus sign.
    app.command(context_settings={"ignore_unknown_options": True})(ask)
