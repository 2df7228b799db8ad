"""Bytes to text."""

import codecs
import re
import unicodedata
from pathlib import Path

from rag.errors import UsageError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Browsers read these labels as their Windows supersets, and publishers rely on that.
_SUPERSETS = {"euc_kr": "cp949", "iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030"}
_HANGUL = re.compile("[가-힣]")
_INSIDE_A_WORD = re.compile("(?<=[A-Za-z])[가-힣](?=[A-Za-z])")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes, declared: str = "") -> str:
    """Composed characters and LF line ends. Raises UnicodeError for what is not text.

    `declared` is the charset that a header or tag names. Statistical detection is not used:
    it misreads short files, such as a `.env` with one accent.
    """
    text = _decode(data, declared)
    sample = text[:4096]
    if "\x00\x00" in sample or len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise UnicodeError("not text")
    return normalize(text.removesuffix("\x1a"))


def normalize(text: str) -> str:
    """For text that did not come through `decode`, such as a JSON string or a PDF's page."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text.replace("\ufeff", "")))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    try:
        return decode(read_bytes(path))
    except UnicodeError:
        raise UsageError(f"{path} is not text. Save it as UTF-8.") from None


def _decode(data: bytes, declared: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:4096]
    if head.count(0) * 50 > len(head):
        high_byte_first = head[::2].count(0) > head[1::2].count(0)
        return data.decode("utf-16-be" if high_byte_first else "utf-16-le")
    for encoding in ("utf-8", _codec(declared)):
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    return _undeclared(data)


def _codec(label: str) -> str:
    try:
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return "utf-8"
    return _SUPERSETS.get(name, name)


def _undeclared(data: bytes) -> str:
    """Not clean UTF-8: a damaged UTF-8 file, or one from Korean or Western Windows."""
    mended = data.decode("utf-8", "replace")
    damaged = mended.count("\ufffd")
    intact = len(mended) - len(mended.encode("ascii", "ignore")) - damaged
    if intact > 4 * damaged:
        return mended
    korean = data.decode("cp949", "replace")
    return korean if _is_korean(korean) else data.decode("cp1252", "replace")


def _is_korean(text: str) -> bool:
    """Accents also decode as CP949, but to rare syllables, or to one inside a Latin word."""
    sample = "".join(re.findall("[^\x00-\x7f]+", _INSIDE_A_WORD.sub("é", text)))[:4096]
    common = sum(len(syllable.encode("euc-kr")) == 2 for syllable in _HANGUL.findall(sample))
    return common * 3 > len(sample) and sample.count("\ufffd") * 20 <= len(sample)
