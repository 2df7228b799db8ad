"""Running one call that the model asked for."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass

from rag.exchange import Asker, Outcome
from rag.models.chat import ToolCall
from rag.run import Run
from rag.text.catalogue import say
from rag.text.markdown import literal
from rag.tools.memory import Call, bounded
from rag.tools.tool import ArgumentError, Tool, ToolError

KEPT_BACK_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Mistake:
    """The model may correct it."""

    feedback: str
    notice: str
    """For the asker, if it never does."""


@dataclass(frozen=True, slots=True)
class Stop:
    """The tool ran and failed. It may have had effects, so it is not called again."""

    notice: str
    outcome: Outcome
    cause: str


async def run_call(
    request: ToolCall, tools: Mapping[str, Tool], asker: Asker, run: Run, seconds: float
) -> Call | Mistake | Stop:
    if not (tool := tools.get(request.name)):
        feedback = f"There is no such tool. The tools are: {', '.join(tools)}."
        return Mistake(feedback, say("tool_unknown_tool", run.language))
    name = literal(tool.name)
    try:
        if request.arguments is None:
            raise ArgumentError("they are not a JSON object")
        bound = tool.bind(request.arguments, asker)
    except ArgumentError as error:
        return Mistake(
            f"Bad arguments: {error}.", say("tool_bad_arguments", run.language, name=name)
        )

    run.step(say("tool_calling", run.language, name=tool.name))
    try:
        async with asyncio.timeout(min(seconds, run.remaining - KEPT_BACK_SECONDS)):
            result = await tool.call(bound)
    except ToolError as error:
        return Stop(literal(error), "answered", "refused")
    except TimeoutError:
        logger.warning("The tool %s took too long; see CITEDESK_TOOL_SECONDS.", tool.name)
        return Stop(say("tool_timed_out", run.language, name=name), "error", "timed out")
    except (Exception, SystemExit):
        logger.exception("The tool %s failed.", tool.name)
        return Stop(say("tool_failed", run.language, name=name), "error", "failed")
    given = {key: value for key, value in request.arguments.items() if bound[key] is not asker}
    return Call(tool.name, given, bounded(result))
