"""The `citedesk` command."""

import errno
import importlib
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from citedesk import commands
from citedesk.files import MAKE_ROOM
from rag.errors import CitedeskError

QUIET_LIBRARIES = {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
    "TOKENIZERS_PARALLELISM": "false",
    # The encoders use the cores; idle BLAS threads would only spin beside them.
    "OPENBLAS_NUM_THREADS": "1",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"citedesk {version('citedesk')}")
        raise typer.Exit


def _options(
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks and all logs.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A Slack and Discord support bot that answers from your help center, with citations."""
    from citedesk.logs import configure_logging

    configure_logging(debug=debug)
    if "--help" not in sys.argv:
        from citedesk.network import export_network_settings
        from citedesk.settings.env_file import read_env_file

        export_network_settings(read_env_file(Path(".env")))


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Loads only the command that `arguments` name, or else all of them."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in arguments[:1] if name in names] or names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "register"):
            module.register(app)
        else:
            app.command()(getattr(module, name))
    return app


def main() -> None:
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    _let_any_text_out()
    debug = "--debug" in sys.argv
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        build_app(arguments)(["--debug"] * debug + arguments, prog_name="citedesk")
    except Exception as error:  # noqa: BLE001 - the command's boundary
        sys.exit(_explain(error, debug=debug))


def _let_any_text_out() -> None:
    """Files and pipes get UTF-8. A terminal keeps its encoding, and shows ? for what it lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace")


def _explain(error: Exception, *, debug: bool) -> int:
    from citedesk.logs import hide_secrets

    if debug:
        print(hide_secrets("".join(traceback.format_exception(error))), file=sys.stderr)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        error = CitedeskError(f"The disk is full. {MAKE_ROOM}")
    if isinstance(error, CitedeskError):
        print(f"citedesk: {hide_secrets(str(error))}", file=sys.stderr)
        return error.exit_status
    cause = hide_secrets(f"{type(error).__name__}: {error}").splitlines()[0]
    print(f"citedesk: {cause}\nRun it again with --debug for the traceback.", file=sys.stderr)
    return 1
