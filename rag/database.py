"""Connections to PostgreSQL, for the index's state and for the ledger."""

import ssl
from contextlib import suppress
from typing import Any

from pg8000 import InterfaceError
from sqlalchemy import URL, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from rag.errors import UsageError

SOCKET_SECONDS = 30.0
SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_FORM = "Write it as postgresql://user:password@host:5432/name."


def postgres_engine(url: str, *, seconds: float = SOCKET_SECONDS, **options: Any) -> Engine:
    """Never waits longer than `seconds` for the server, and reconnects after its restart."""
    address = _parse(url)
    query = {name: values[-1] for name, values in address.normalized_query.items()}
    arguments = {
        "timeout": seconds,
        "application_name": query.pop("application_name", "citedesk"),
        "ssl_context": _tls(query.pop("sslmode", "prefer"), query.pop("sslrootcert", None)),
    }
    if query:
        raise UsageError(
            f"CITEDESK_DATABASE_URL: the option {min(query)} is not supported. "
            "Use sslmode, sslrootcert or application_name."
        )
    engine = create_engine(
        address.set(drivername="postgresql+pg8000", query={}),
        connect_args=arguments,
        pool_pre_ping=True,
        hide_parameters=True,
        **options,
    )
    # pg8000 raises when it closes a broken connection, which the pool would log as an error.
    engine.dialect.do_close = _close  # type: ignore[method-assign]
    return engine


def describe(error: Exception) -> str:
    """The server's or the socket's own words, without the SQL."""
    cause = getattr(error, "orig", None) or error
    return _fields(error).get("M") or str(cause).partition("\n")[0] or type(cause).__name__


def sqlstate(error: Exception) -> str:
    """PostgreSQL's code for the error, if it gave one."""
    return _fields(error).get("C", "")


def _fields(error: Exception) -> dict[str, str]:
    cause = getattr(error, "orig", None) or error
    return cause.args[0] if cause.args and isinstance(cause.args[0], dict) else {}


def _close(dbapi_connection: Any) -> None:
    with suppress(InterfaceError, OSError):
        dbapi_connection.close()


def _parse(url: str) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise UsageError(f"CITEDESK_DATABASE_URL is not an address. {_FORM}") from None
    if address.get_backend_name() not in ("postgres", "postgresql") or not address.username:
        raise UsageError(f"CITEDESK_DATABASE_URL must name PostgreSQL and a user. {_FORM}")
    return address


def _tls(mode: str, authority: str | None) -> ssl.SSLContext | bool | None:
    """What pg8000 needs in order to behave as libpq does under this `sslmode`."""
    if mode not in SSL_MODES:
        raise UsageError(f"CITEDESK_DATABASE_URL: sslmode must be one of {', '.join(SSL_MODES)}.")
    if not mode.startswith("verify"):
        return {"disable": False, "require": True}.get(mode)
    try:
        context = ssl.create_default_context(cafile=None if authority == "system" else authority)
    except OSError as error:
        raise UsageError(f"CITEDESK_DATABASE_URL: cannot use sslrootcert: {error}.") from None
    context.check_hostname = mode == "verify-full"
    return context
