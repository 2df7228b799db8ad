import typer

from rag.text.plurals import count_of


def migrate() -> None:
    """Move the embedded ledger and index to CITEDESK_DATABASE_URL and CITEDESK_CHROMA_URL."""
    from citedesk.backups import move_to_servers
    from citedesk.settings import load_settings

    settings = load_settings()
    questions = move_to_servers(settings)
    index = "and the index to the Chroma server" if settings.chroma_url else "(not the index)"
    typer.echo(f"Moved {count_of(questions, 'question')} to PostgreSQL {index}.")
    typer.echo(f"The embedded copy in {settings.data_dir} is unchanged.", err=True)
