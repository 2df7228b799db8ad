"""Writes the documents that are generated from the code: `python -m citedesk.reference`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langgraph.graph import END, START
from pydantic.fields import FieldInfo
from typer.main import get_command

from citedesk.cli import build_app
from citedesk.settings import Settings, load_settings
from citedesk.wiring.answers import build_answerer

REFERENCE_HEAD = """\
# Commands and settings

Generated from the code by `python -m citedesk.reference`; a test keeps it current.

## Commands

`./run ARGS` is `citedesk ARGS`, and `./run` alone is `citedesk start`. Results go to stdout;
progress and logs go to stderr. The exit status is 0 when done (a notice counts as done), 1 when
the work failed or was held, and 2 for wrong usage or settings. `--debug` shows tracebacks."""
SETTINGS_HEAD = """\
## Settings

Settings come from the environment, then from `.env` in the working folder. An empty value counts
as unset. `citedesk.toml` holds the options of [sources](sources.md), [channels](channels.md) and
[tools](tools.md)."""
_PICTURE = re.compile(r"(?<=```mermaid\n).*?(?=```)", re.S)


def generated_files(root: Path) -> dict[Path, str]:
    architecture = root / "docs" / "architecture.md"
    reference = [REFERENCE_HEAD, *_commands(get_command(build_app()), "citedesk"), SETTINGS_HEAD]
    return {
        root / ".env.example": _env_example(),
        root / "docs" / "reference.md": "\n\n".join([*reference, *_settings_tables()]) + "\n",
        architecture: _PICTURE.sub(_graph_picture(), architecture.read_text("utf-8"), count=1),
    }


def _groups() -> Iterator[tuple[str, list[FieldInfo]]]:
    for group in Settings.__bases__:
        fields = group.model_fields  # type: ignore[attr-defined]
        yield str(group.__doc__), [Settings.model_fields[name] for name in fields]


def _default(value: object) -> str:
    if isinstance(value, tuple | frozenset):
        return ",".join(sorted(value))
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _env_example() -> str:
    lines = ["# Copy this to .env, or run `citedesk init`. The values shown are the defaults."]
    for heading, fields in _groups():
        lines.append(f"\n# --- {heading} ---")
        for field in fields:
            lines.append(f"\n# {field.description}\n#{field.alias}={_default(field.default)}")
    return "\n".join(lines) + "\n"


def _settings_tables() -> Iterator[str]:
    for heading, fields in _groups():
        rows = [_row(f"`{f.alias}`", _code(_default(f.default)), f.description) for f in fields]
        yield "\n".join([f"### {heading}\n\n| Setting | Default | Meaning |\n|---|---|---|", *rows])


def _commands(group: Any, path: str) -> Iterator[str]:
    for name, command in getattr(group, "commands", {}).items():
        shown = [option for option in command.params if not getattr(option, "hidden", False)]
        rows = [_row(_code(_spelling(option)), getattr(option, "help", "")) for option in shown]
        yield f"### `{path} {name}`\n\n{' '.join(command.help.split())}"
        if rows:
            yield "\n".join(["| Argument | Meaning |\n|---|---|", *rows])
        yield from _commands(command, f"{path} {name}")


def _spelling(option: Any) -> str:
    if option.param_type_name == "argument":
        return str(option.metavar or option.name.upper())
    names = " / ".join([*option.opts, *option.secondary_opts])
    return names if option.is_flag else f"{names} {option.metavar or 'VALUE'}"


def _code(text: str) -> str:
    return f"`{text}`" if text else ""


def _row(*cells: str | None) -> str:
    return "| " + " | ".join((cell or "").replace("|", "\\|") for cell in cells) + " |"


def _graph_picture() -> str:
    """LangGraph's own drawing keeps one label for each pair of nodes, and so hides routes."""
    graph = build_answerer(load_settings({}, env_file=None)).graph.builder
    lines = ["graph TD", f"  {START}([question])", f"  {END}([reply])"]
    lines += [f"  {source} --> {target}" for source, target in sorted(graph.edges)]
    for source, branches in graph.branches.items():
        labels = defaultdict(list)
        for branch in branches.values():
            for label, target in (branch.ends or {}).items():
                if label != "error":
                    labels[target].append(str(label))
        lines += [f'  {source} -->|"{", ".join(labels[end])}"| {end}' for end in labels]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path, text in generated_files(Path.cwd()).items():
        path.write_text(text, "utf-8")
