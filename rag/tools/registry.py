"""Finding the operator's tools."""

import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from rag.errors import UsageError
from rag.tools.tool import MARK, Tool

ENTRY_POINT_GROUP = "citedesk.tools"


def load_tools(modules: Iterable[str], folder: Path, built_in: Iterable[Tool]) -> dict[str, Tool]:
    """A module is a file's path or a module's name; `folder` is looked in first."""
    tools = {tool.name: tool for tool in built_in}
    for function in dict.fromkeys(_functions(modules, folder)):
        if function.__name__ in tools:
            raise UsageError(f"Two tools are named {function.__name__}. Rename one.")
        tools[function.__name__] = Tool(function)
    return tools


def _functions(modules: Iterable[str], folder: Path) -> Iterator[Callable[..., Any]]:
    for name in dict.fromkeys(modules):
        yield from _marked(name, _load(name, _import, name, folder))
    for point in entry_points(group=ENTRY_POINT_GROUP):
        target = _load(point.value, point.load)
        yield from [target] if callable(target) else _marked(point.value, target)


def _marked(name: str, module: ModuleType) -> list[Callable[..., Any]]:
    functions = [value for value in vars(module).values() if getattr(value, MARK, None) is True]
    if not functions:
        raise UsageError(f"{name} has no tools. Put @tool, from rag.tools, on each function.")
    return functions


def _load(name: str, loader: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return loader(*arguments)
    except Exception as error:  # The operator's code may raise anything.
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"Cannot load the tools in {name}: {cause}") from error


def _import(name: str, folder: Path) -> ModuleType:
    is_path = name.endswith(".py")
    path = folder / (Path(name).expanduser() if is_path else f"{name.replace('.', '/')}.py")
    # The prefix keeps a file such as email.py from replacing a standard module.
    spec = spec_from_file_location(f"citedesk_tools_{path.stem}", path)
    if not (spec and spec.loader and (is_path or path.is_file())):
        return importlib.import_module(name)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
