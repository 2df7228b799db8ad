"""What lies in a data folder."""

import os
import zipfile
from contextlib import suppress
from pathlib import Path


def files_holding(folder, *texts):
    """Also within zip files. A running bot may remove a file or a folder during the walk."""
    found = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                contents = _contents(Path(parent, name))
                found += [name] * any(text.encode() in contents for text in texts)
    return found


def _contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))
