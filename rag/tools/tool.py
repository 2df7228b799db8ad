"""A typed Python function as a tool: its schema, the check of its arguments, and the call."""

import asyncio
import concurrent.futures
import functools
import inspect
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_type_hints

from pydantic import ConfigDict, PydanticUserError, ValidationError, create_model
from pydantic_core import to_jsonable_python

from rag.errors import UsageError
from rag.exchange import Asker
from rag.text.sentences import cut_sentences

MARK = "citedesk_tool"
_NAME = re.compile(r"[A-Za-z0-9_]{1,64}")

F = TypeVar("F", bound=Callable[..., Any])


class ToolError(Exception):
    """Raised by a tool to end the exchange with this message, shown to the asker as written."""


class ArgumentError(Exception):
    """The model's arguments don't fit the function."""


def tool(function: F) -> F:
    """Marks a function as a tool. It stays an ordinary function."""
    setattr(function, MARK, True)
    return function


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.name: str = function.__name__
        description = inspect.getdoc(function)
        if not _NAME.fullmatch(self.name):
            raise UsageError(f"Tool {self.name}: use up to 64 ASCII letters, digits and _.")
        if not description:
            raise UsageError(f"Tool {self.name} needs a docstring that says when to call it.")
        try:
            self._asker_names, fields = _parameters(function)
            self._arguments = create_model(
                self.name, __config__=ConfigDict(coerce_numbers_to_str=True), **fields
            )
            parameters = self._arguments.model_json_schema()
        except (NameError, PydanticUserError) as error:
            cause = "".join(cut_sentences(str(error))[:1]).strip(" .\n")
            raise UsageError(f"Tool {self.name} has an unusable type: {cause}.") from None
        self.schema = {
            "type": "function",
            "function": {"name": self.name, "description": description, "parameters": parameters},
        }

    def bind(self, arguments: Mapping[str, Any], asker: Asker) -> dict[str, Any]:
        """The function's keyword arguments. Raises ArgumentError."""
        given = {name: value for name, value in arguments.items() if name not in self._asker_names}
        try:
            checked = self._arguments.model_validate(given, extra="forbid")
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ArgumentError("; ".join(problems)) from None
        return {**dict(checked), **dict.fromkeys(self._asker_names, asker)}

    async def call(self, bound: Mapping[str, Any]) -> Any:
        """The result as JSON values."""
        if inspect.iscoroutinefunction(self._function):
            result = await self._function(**bound)
        else:
            result = await _in_own_thread(functools.partial(self._function, **bound))
        return to_jsonable_python(result, fallback=str, inf_nan_mode="null")


def _parameters(function: Callable[..., Any]) -> tuple[list[str], dict[str, Any]]:
    """The names that take the asker, and the fields that the model fills in."""
    plain, annotated = get_type_hints(function), get_type_hints(function, include_extras=True)
    asker_names, fields = [], {}
    for name, parameter in inspect.signature(function).parameters.items():
        by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if name not in plain or not by_name or name.startswith("_"):
            raise UsageError(
                f"Tool {function.__name__}: {name} must be a named parameter with a type."
            )
        if plain[name] in (Asker, Asker | None):
            asker_names.append(name)
        else:
            required = parameter.default is parameter.empty
            fields[name] = (annotated[name], ... if required else parameter.default)
    return asker_names, fields


async def _in_own_thread(work: Callable[[], Any]) -> Any:
    """A tool that hangs must hold neither a thread that searches need nor the process's exit."""
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except (Exception, SystemExit) as error:  # noqa: BLE001
            known = isinstance(error, ToolError)
            future.set_exception(error if known else RuntimeError(repr(error)))

    threading.Thread(target=run, name="tool", daemon=True).start()
    return await asyncio.wrap_future(future)
