"""Connections to PostgreSQL, for the index's state and for the ledger."""

import re
import ssl
from contextlib import suppress
from typing import Any

import pg8000
from pg8000.converters import make_params
from pg8000.core import NULL_BYTE, SYNC_MSG, Context, _flush, _write
from sqlalchemy import URL, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from rag.errors import UsageError

SOCKET_SECONDS = 30.0
CHOICES = {
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "channel_binding": ("disable", "prefer", "require"),
    "gssencmode": ("disable", "prefer"),
    "target_session_attrs": ("any", "read-write", "primary"),
}
OPTIONS = ("application_name", "connect_timeout", "options", "sslrootcert", "sslcert", "sslkey")
IGNORED = (
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
    *("tcp_user_timeout", "sslcompression", "sslnegotiation", "sslsni", "client_encoding"),
    *("fallback_application_name", "pgbouncer", "supa", "connection_limit", "pool_timeout"),
)
"""They tune another client. An unknown option might be a safeguard, so that is refused."""
_FORM = "Write it as postgresql://user:password@host:5432/name."
_AUTHENTICATED, _CLEAR_PASSWORD, _MD5_PASSWORD, _SASL, _SASL_DONE = 0, 3, 5, 10, 12


def postgres_engine(url: str, *, seconds: float = SOCKET_SECONDS, **options: Any) -> Engine:
    """Never waits longer than `seconds` for a reply, and reconnects after the server's restart."""
    address = _parse(url)
    query = _options(address)
    patience = int(query.get("connect_timeout", 0))
    arguments = address.translate_connect_args(username="user") | {
        "timeout": patience if patience > 0 else seconds,
        "application_name": query.get("application_name", "citedesk"),
        "ssl_context": _tls(query),
        "startup_params": {"options": query.get("options")},
    }
    binding = query.get("channel_binding", "prefer")
    engine = create_engine(
        "postgresql+pg8000://",
        creator=lambda: _Connection(binding, seconds, arguments),
        pool_pre_ping=True,
        hide_parameters=True,
        **options,
    )
    # pg8000 raises when it closes a broken connection, which the pool would log as an error.
    engine.dialect.do_close = _close  # type: ignore[method-assign]
    # pg8000's own ping begins the transaction too, and then sends a second statement.
    engine.dialect.do_ping = _begin  # type: ignore[method-assign]
    return engine


class _Connection(pg8000.Connection):  # type: ignore[misc]
    """pg8000 has one time limit for everything, and binds the channel if it can, but never must."""

    def __init__(self, binding: str, seconds: float, arguments: dict[str, Any]) -> None:
        self._binding, self._is_bound = binding, False
        super().__init__(**arguments)
        self._usock.settimeout(seconds)

    def handle_AUTHENTICATION_REQUEST(self, data: bytes, context: Any) -> None:
        step = int.from_bytes(data[:4])
        if self._binding == "disable":
            self.channel_binding = None
        unbound = step in (_AUTHENTICATED, _CLEAR_PASSWORD, _MD5_PASSWORD) and not self._is_bound
        if step == _SASL:
            unbound = not (self.channel_binding and b"-PLUS\0" in data)
        if unbound and self._binding == "require":
            raise pg8000.InterfaceError("channel_binding=require needs SCRAM over TLS")
        super().handle_AUTHENTICATION_REQUEST(data, context)
        self._is_bound |= step == _SASL_DONE

    def execute_unnamed(
        self, statement: str, vals: Any = (), oids: Any = (), stream: Any = None
    ) -> Any:
        """The same messages in one round trip, where pg8000 waits for a reply three times."""
        context, values = Context(statement, stream=stream), make_params(self.py_types, vals)
        self.send_PARSE(NULL_BYTE, statement, oids)
        self.send_DESCRIBE_STATEMENT(NULL_BYTE)
        self.send_BIND(NULL_BYTE, values)
        self.send_EXECUTE()
        _write(self._sock, SYNC_MSG)
        _flush(self._sock)
        self.handle_messages(context)
        return context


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


def _begin(dbapi_connection: Any) -> bool:
    dbapi_connection.execute_simple("begin transaction")
    return True


def _close(dbapi_connection: Any) -> None:
    with suppress(pg8000.InterfaceError, OSError):
        dbapi_connection.close()


def _parse(url: str) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise UsageError(f"CITEDESK_DATABASE_URL is not an address. {_FORM}") from None
    if address.get_backend_name() not in ("postgres", "postgresql") or not address.username:
        raise UsageError(f"CITEDESK_DATABASE_URL must name PostgreSQL and a user. {_FORM}")
    return address


def _options(address: URL) -> dict[str, str]:
    query = {name: values[-1] for name, values in address.normalized_query.items()}
    for name, value in query.items():
        if name not in (*CHOICES, *OPTIONS, *IGNORED):
            known = ", ".join(sorted((*CHOICES, *OPTIONS)))
            problem = f"the option {name} is not supported. Use any of {known}"
        elif name in CHOICES and value not in CHOICES[name]:
            problem = f"{name} must be one of {', '.join(CHOICES[name])}"
        elif name == "connect_timeout" and not re.fullmatch(r"-?\d{1,9}", value):
            problem = "connect_timeout must be a whole number of seconds"
        else:
            continue
        raise UsageError(f"CITEDESK_DATABASE_URL: {problem}.")
    return query


def _tls(query: dict[str, str]) -> ssl.SSLContext | bool | None:
    """What pg8000 needs in order to behave as libpq does under this `sslmode`."""
    mode, authority = query.get("sslmode", "prefer"), query.get("sslrootcert")
    verifies = mode.startswith("verify")
    if mode == "disable" or not (verifies or "sslcert" in query):
        return {"disable": False, "require": True}.get(mode)
    option = "sslrootcert"
    try:
        context = ssl.create_default_context(cafile=None if authority == "system" else authority)
        if (option := "sslcert") in query:
            context.load_cert_chain(query["sslcert"], query.get("sslkey"), password="")
    except OSError as error:
        raise UsageError(f"CITEDESK_DATABASE_URL: cannot use {option}: {error}.") from None
    context.check_hostname = mode == "verify-full"
    context.verify_mode = ssl.CERT_REQUIRED if verifies else ssl.CERT_NONE
    return context
