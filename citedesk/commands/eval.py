from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rag.errors import CitedeskError, UsageError

if TYPE_CHECKING:
    from rag.evaluation.limits import Limit
    from rag.evaluation.record import Record
    from rag.evaluation.running import Evaluation

_LIMIT = "[MEASURE=]N"


def evaluate(
    questions: Annotated[
        Path,
        typer.Argument(
            metavar="QUESTIONS", help="JSON Lines, or a CSV of question, answer, source."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the run as JSON.")] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the run, to compare with later.")
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show the changes since this saved run.")
    ] = None,
    floor: Annotated[
        list[str] | None,
        typer.Option(metavar=_LIMIT, help="Exit 1 under this; by default of solved. Repeatable."),
    ] = None,
    ceiling: Annotated[
        list[str] | None,
        typer.Option(metavar=_LIMIT, help="Exit 1 over this; by default of wrong. Repeatable."),
    ] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Try each strictness, and suggest one.")
    ] = False,
) -> None:
    """Score the bot on a file of questions."""
    import asyncio
    from dataclasses import replace

    from citedesk.files import check_target, write_file
    from citedesk.settings import load_settings
    from citedesk.wiring.sample import own_or_sample
    from rag.evaluation import record as records
    from rag.evaluation.limits import read_limit
    from rag.evaluation.questions import read_questions

    limits = [read_limit(text, is_floor=True) for text in floor or ()]
    limits += [read_limit(text, is_floor=False) for text in ceiling or ()]
    settings = load_settings()
    for limit in limits:
        if limit.needs_grader and not settings.eval_model:
            raise UsageError(f"{limit.measure} is measured by a model. Set CITEDESK_EVAL_MODEL.")
    cases = read_questions(questions)
    saved = records.read_record(compare) if compare else None
    if save:
        check_target(save)
        if save.exists() and save.samefile(questions):
            raise UsageError(f"--save would overwrite the questions in {save}. Name another file.")

    from citedesk.wiring.evaluation import build_evaluation

    evaluation = build_evaluation(own_or_sample(settings), cases)
    record = asyncio.run(_run(evaluation, limits, suggest))
    record = replace(record, comparison=records.compare(record, saved) if saved else None)
    if as_json:
        print(record.to_json())
    else:
        from citedesk.eval_output import print_record

        print_record(record)
    if breakdown := evaluation.breakdown():
        raise CitedeskError(breakdown + (f" The run was not saved to {save}." if save else ""))
    if save:
        write_file(save, record.to_json() + "\n")
    if breaches := [breach for limit in limits if (breach := limit.breach(record.metrics))]:
        raise CitedeskError("; ".join(breaches) + ".")


async def _run(evaluation: "Evaluation", limits: "list[Limit]", suggest: bool) -> "Record":
    from dataclasses import replace

    record = await evaluation.run()
    if not suggest:
        return record
    ceilings = [limit.value for limit in limits if limit.measure == "wrong" and not limit.is_floor]
    suggestion = await evaluation.suggestion(min(ceilings, default=None))
    return replace(record, suggestion=suggestion)


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate)
