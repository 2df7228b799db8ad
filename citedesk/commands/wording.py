import json
from typing import Annotated

import typer


def wording(
    search: Annotated[str, typer.Argument(help="Only the keys or phrases that hold this.")] = "",
    language: Annotated[str, typer.Option(help="A language's code, such as ko.")] = "en",
) -> None:
    """List the phrases that citedesk.toml can replace, with their default wording."""
    from rag.text.catalogue import catalogue
    from rag.text.language import parse_language

    language = parse_language(language)
    typer.echo(f"[bot.wording.{language}]")
    for key, phrases in catalogue().items():
        text = phrases.get(language, phrases["en"])
        if search.casefold() in f"{key} {text}".casefold():
            typer.echo(f"{key} = {json.dumps(text, ensure_ascii=False)}")
