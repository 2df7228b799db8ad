"""Bytes to text, and text that any tokenizer, database or server accepts."""

import re
import unicodedata
from pathlib import Path

from rag.errors import UsageError

_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
# Among all that chardet knows, a short Western file passes for a Mac or DOS code page.
_LEGACY = ["cp1252", "cp949", "cp1250", "cp1251", "cp932", "euc-jp", "gb18030", "big5"]
# Browsers read these labels as their Windows supersets, and publishers rely on that.
_SUPERSETS = {"euc_kr": "cp949", "iso8859-1": "cp1252", "ascii": "cp1252"}
_SHIFTED_DIGIT = re.compile(r"(?:(?<=\d)|(?<=\d[.,]))(?=[⁰¹²³⁴-⁹⁺⁻₀-₉])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes, declared: str = "") -> str:
    """Composed characters and LF line ends. Raises UnicodeError for what is not text.

    `declared` is the charset that a header or tag names: the one candidate besides Unicode.
    """
    import chardet.registry  # Its models take 0.1 s and 30 MB, so only whoever decodes pays.

    label = chardet.registry.lookup_encoding(declared)
    candidates = [_SUPERSETS.get(label, label)] if label else _LEGACY
    encoding = chardet.detect(
        # chardet takes "BMW", "MZ세대" and "ID3" for the signatures of binary formats.
        data[2:] if data.startswith((b"BM", b"MZ", b"ID3")) else data,
        max_bytes=len(data) + 1,
        include_encodings=_UNICODE + candidates,
        no_match_encoding=candidates[0],
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise UnicodeError("not text")
    return normalize(data.decode(encoding, "replace").removesuffix("\x1a"))


def encodable(text: str) -> str:
    """Without NUL or half a surrogate pair, which JSON can spell and UTF-8 or PostgreSQL cannot."""
    return _SURROGATE.sub("\ufffd", text).replace("\x00", "")


def normalize(text: str) -> str:
    """For text that did not come through `decode`, such as a JSON string or a PDF's page."""
    text = encodable(text).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Compatibility forms as plain ones, except that `40¹` must not become 401."""
    return unicodedata.normalize("NFKC", _SHIFTED_DIGIT.sub("^", text))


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
