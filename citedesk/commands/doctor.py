import typer

from rag.errors import CitedeskError


def doctor() -> None:
    """Check the settings, tokens, scopes, staff, storage, model and index, and name each fix."""
    from bots.terminal import printable
    from citedesk.checkup import examine
    from citedesk.logs import hide_secrets
    from citedesk.settings import load_settings

    failures = 0
    for finding in examine(load_settings()):
        line = f"{finding.level:<5} {finding.subject}: {finding.text}".removesuffix(": ")
        typer.echo(printable(hide_secrets(line)))
        failures += finding.level == "fail"
    if failures:
        raise CitedeskError(f"{failures} of the checks failed. Each line above names its fix.")
