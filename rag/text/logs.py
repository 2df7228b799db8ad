"""The error lines of a log, without the clocks, colours and repeats that would drown a search."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import compress

from rag.text.markdown import CONTROL, FENCE_LINE

ANSI = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)"
LINE_CHARACTERS = 20_000
FRAMES = 6


class Severity(IntEnum):
    WARNING = 1
    HINTED = 2
    """Only its wording tells, as that of ordinary prose might."""
    ERROR = 3


@dataclass(slots=True)
class Error:
    message: str
    severity: Severity
    frames: list[str] = field(default_factory=list)
    """The indented lines below it."""


_LEVELS = {
    **dict.fromkeys(("trace", "debug", "verbose", "info", "information", "notice"), None),
    **dict.fromkeys(("warn", "warning"), Severity.WARNING),
    **dict.fromkeys(("err", "error", "severe", "crit", "critical", "fatal"), Severity.ERROR),
    **{"10": None, "20": None, "30": None, "40": Severity.WARNING},  # As pino and bunyan count.
    **dict.fromkeys(("50", "60", "panic", "emerg"), Severity.ERROR),
}
_LEVEL_KEYS = ("level", "severity", "levelname", "log.level", "lvl", "@l")
_MESSAGE_KEYS = ["code", "type", "msg", "message", "event", "@m", "log", "error", "err", "reason"]
_MESSAGE_KEYS += ["errors", "detail", "exception", "exc_info", "@x"]
_NAMES = "|".join(filter(str.isalpha, _LEVELS))
_LEVEL = re.compile(
    rf"\b({_NAMES.upper()})(?![\w-])|(?i:(?:\blevel=\"?|[\[<](?:\w+:)?|^(?=\w+:))({_NAMES})\b)"
)
_TROUBLE = (
    r"err(?:or|no)|exception|fail|fatal|panic|denied|refused|declined|rejected|invalid|expired"
    r"|timed? ?out|unauthori[sz]ed|forbidden|not found|no such|cannot|can.t|could ?n.t|could not"
    r"|unable|went wrong|out of memory|segmentation|오류|에러|실패|거부|없습니다|초과"
)
_STATUS = r"(?:http/[\d.]+\"?|status(?:_?code)?\"?[=:]?) ?[45]\d\d\b"
_HINT = re.compile(rf"{_TROUBLE}|{_STATUS}")
_WORTH_A_LOOK = re.compile(rf"{_HINT.pattern}|err|warn|crit|severe|emerg|level\": ?[456]0")
_ALL_WELL = re.compile(
    r"\b(?:0|no|without) (?:error|fail)\w*"
    r"|(?:error|fail)\w{0,20}\"? ?[=:] ?(?:0\b|null|none|nil|false|\"\"|\[\])"
)
_RAISED = re.compile(r"\w(?:Error|Exception)(?::|$)|^\W*(?:[Ee]rror\b|오류|에러)")
_FRAME = re.compile(r"\s+(?:at |File \"|raise |throw |\.\.\. \d)|Traceback \(|During handling of")
_CLOCK = re.compile(
    r"(?:\b(?:time|ts|timestamp)=)?[\[\"]?"
    r"(?:\d{4}[-/.]\d\d[-/.]\d\d[T ]|\d\d/\w{3}/\d{4}:|(?:[A-Z][a-z]{2} ){1,2} ?\d\d? )?"
    r"(?<!\d)\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?[\]\"]?"
)
_LOGGED = re.compile(
    rf"{_FRAME.pattern}|(?: {{4}}|\t)[^-*]|\{{\"|[\w.]+(?:Error|Exception)(?::|$)"
    rf"|.{{0,60}}?\b(?:{_NAMES.upper()})(?![\w-])|.{{0,60}}?\blevel="
)
# Statuses such as 403 and codes such as E1042 tell errors apart. Other numbers and ids do not.
_VARYING = re.compile(r"\b(?!(?:4[0-2]\d|50[0-4])\b)\d\w*|\b(?=[a-z_]*\d)\w{8,}")


def without_colours(text: str) -> str:
    return CONTROL.sub("", re.sub(ANSI, "", text))


def errors_in(text: str) -> list[Error]:
    """Each once: the gravest first, and among those the latest."""
    found: dict[str, Error] = {}
    last = None
    for line in text.split("\n"):
        if not _FRAME.match(line) and (error := _error(cut(line, LINE_CHARACTERS))):
            shape = _VARYING.sub("#", error.message)
            found.pop(shape, None)
            found[shape] = last = error
        elif not line.startswith((" ", "\t")):
            last = None
        elif last and len(last.frames) < FRAMES:
            last.frames.append(line)
    return sorted(found.values(), key=lambda error: error.severity)[::-1]


def prose_and_errors(text: str) -> tuple[str, list[str]]:
    """What a person wrote around a pasted log, and the log's gravest errors.

    A text with fewer than two lines of a log is all prose.
    """
    lines = without_colours(text).split("\n")
    logged = [bool(_LOGGED.match(line) or _CLOCK.match(line)) for line in lines]
    if sum(logged) < 2:
        return text, []
    errors = errors_in("\n".join(compress(lines, logged)))
    gravest = [error.message for error in errors if error.severity == errors[0].severity]
    prose = (line for line, is_logged in zip(lines, logged, strict=True) if not is_logged)
    return "\n".join(line for line in prose if not FENCE_LINE.match(line)), gravest


def cut(text: str, limit: int) -> str:
    """Between words, since half of a key would no longer be known for one and masked."""
    if len(text) <= limit:
        return text
    return text[: max(0, *(text.rfind(gap, 0, limit + 1) for gap in " \t\n,"))]


def _error(line: str) -> Error | None:
    if not _WORTH_A_LOOK.search(line.lower()):
        return None
    level, message = _from_json(line) or ("", line)
    message = " ".join(_CLOCK.sub("", message).split())
    if not level and (named := _LEVEL.search(message[:120])):
        level = named[named.lastindex or 0].lower()
        if named.start() and named[1]:  # The host, process and thread come before it.
            rest = message[named.end() :].lstrip("]:|!- ")
            message = rest if " " in rest else message
    if level in _LEVELS:
        severity = _LEVELS[level]
    elif _HINT.search(_ALL_WELL.sub("", message.lower())):
        severity = Severity.ERROR if _RAISED.search(message) else Severity.HINTED
    else:
        severity = None
    return Error(message, severity) if severity and message else None


def _from_json(line: str) -> tuple[str, str] | None:
    """The level and the message of a structured record, which may follow a prefix."""
    prefix, brace, rest = line.partition('{"')
    try:
        record = {key.lower(): value for key, value in json.loads(brace + rest).items()}
        message = " ".join(_messages(record))
    except (ValueError, RecursionError):
        return None
    if not message or _WORTH_A_LOOK.search(prefix.lower()):
        return None
    level = next((str(record[key]).lower() for key in _LEVEL_KEYS if key in record), "")
    is_failure = any(record.get(key) for key in ("error", "errors", "err", "exception"))
    return level or "error" * is_failure, without_colours(message)


def _messages(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [value[key] for key in _MESSAGE_KEYS if value.get(key)]
    if isinstance(value, list):
        for part in value:
            yield from _messages(part)
    else:
        lines = str(value).splitlines()
        yield from (line for line in lines if not (line[:1].isspace() or _FRAME.match(line)))
