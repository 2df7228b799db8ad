"""Bytes to text."""

import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from rag.errors import UsageError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp949", "cp1252"]


def decode(data: bytes) -> str:
    """Composed characters and LF line ends. Raises UnicodeError for what is not text."""
    best = from_bytes(data, cp_isolation=ENCODINGS).best()
    if best is None:
        raise UnicodeError("not text in a known encoding")
    text = str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{path} is not text. Save it as UTF-8.") from None
