"""Logs go to stderr, without secrets."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import UTC, datetime

OWN_LOGGERS = ("citedesk", "bots", "ingestion", "rag")
SHORTEST_SECRET = 8
"""Shorter values are placeholders such as "none", and hiding them would garble ordinary words."""

_URL_PASSWORD = re.compile(r"(?<=://)([^/\s:@]*):[^/\s]+@")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_secrets: set[str] = set()


def remember_secrets(secrets: Iterable[str]) -> None:
    _secrets.update(secret for secret in secrets if len(secret) >= SHORTEST_SECRET)


def hide_secrets(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return _URL_PASSWORD.sub(r"\1:[secret]@", text)


class _Formatter(logging.Formatter):
    def __init__(self, *, structured: bool, tracebacks: bool) -> None:
        super().__init__()
        self._structured = structured
        self._tracebacks = tracebacks

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.exc_info and self._tracebacks:
            message += "\n" + self.formatException(record.exc_info)
        elif record.exc_info and (error := record.exc_info[1]):
            message += f" ({type(error).__name__}: {error})"
        if not self._structured:
            return hide_secrets(f"{record.levelname.lower()}: {message}")
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message,
            **{key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS},
        }
        return json.dumps({key: _field(value) for key, value in fields.items()}, ensure_ascii=False)


def _field(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else hide_secrets(str(value))


def configure_logging(*, debug: bool | None = None, structured: bool = False) -> None:
    """`structured` writes JSON lines, with each record's `extra` fields, from level info."""
    if debug is None:
        debug = logging.getLogger("citedesk").level == logging.DEBUG
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(structured=structured, tracebacks=debug))
    # Libraries stay at warning: their debug logs hold tokens and users' messages.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    level = logging.DEBUG if debug else logging.INFO if structured else logging.WARNING
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(level)
