"""A guard for the formats that are zip archives: XLSX and DOCX."""

import io
import zipfile

MAX_UNPACKED_BYTES = 200 * 2**20


def archive_problem(data: bytes) -> str:
    """Why the archive must not be opened; empty when it may be."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return "damaged, password-protected or in an old Office format"
    if unpacked > MAX_UNPACKED_BYTES:
        return f"too large (over {MAX_UNPACKED_BYTES // 2**20} MB unpacked)"
    return ""
