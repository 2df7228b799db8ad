"""The options that `ingest` and `sources add` share."""

from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Name = Annotated[str, typer.Option(help="The source's name. Default: its folder or host.")]
Internal = Annotated[
    bool | None,
    typer.Option(
        "--internal/--public",
        help="An internal source is searched only in the channels that list it.",
        show_default=False,
    ),
]
BaseUrl = Annotated[
    str | None, typer.Option(help="Where a folder is published, so that citations link there.")
]
Include = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Read only these paths. Repeatable.")
]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Leave out these paths. Repeatable.")
]
Space = Annotated[
    list[str] | None,
    typer.Option(
        "--space",
        "--category",
        metavar="KEY",
        help="A Confluence space or Discourse category to read. Repeatable.",
    ),
]


def given(
    internal: Internal, base_url: BaseUrl, include: Include, exclude: Exclude, spaces: Space
) -> dict[str, Any]:
    """Options that were left out keep their remembered values; an empty one clears its value."""
    lists = {"include": include, "exclude": exclude, "spaces": spaces}
    options: dict[str, Any] = {"internal": internal, "base_url": base_url}
    options |= {name: tuple(filter(None, values)) for name, values in lists.items() if values}
    return {name: value for name, value in options.items() if value is not None}
