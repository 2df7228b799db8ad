import asyncio
import sys
from typing import get_args

import pytest

from bots.contract import Attachment, FileError
from bots.desk.attachments import Attachments
from citedesk.settings import load_settings
from citedesk.wiring.attachments import build_attachments
from ingestion.attachments import read_attachment
from rag.errors import UsageError
from rag.files.reading import Shortfall
from rag.text.catalogue import catalogue
from tests.fixtures.screenshots import screenshot


class Shelf:
    """A platform that holds files."""

    def __init__(self, **files):
        self.files, self.fetched = files, []

    async def download(self, file, most_bytes, seconds):
        self.fetched.append(file.name)
        if file.name not in self.files:
            raise FileError("gone")
        return self.files[file.name]

    async def read(self, attachments):
        return await attachments.read(self, [Attachment(name) for name in self.files])


async def read_here(name, data):
    return read_attachment(name, data)


def built(**environ):
    return build_attachments(load_settings(environ, None))


@pytest.mark.parametrize("sees_images", [False, True])
async def test_a_screenshot_is_read_in_a_child_and_masked(sees_images, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    attachments = built(CITEDESK_MODEL_SEES_IMAGES=str(sees_images), CITEDESK_FILE_SECONDS="200")
    read = await Shelf(shot=screenshot("password: hunter2abc9", "Login failed")).read(attachments)
    (file,) = read.files
    assert (file.text, file.gist) == ("password: [masked]\nLogin failed", "Login failed")
    assert bool(file.image) == sees_images
    assert "seems to hold a secret" in read.notes("en")[0]
    assert not any(path.stat().st_size > 1000 for path in tmp_path.iterdir())


async def test_a_secret_is_masked_in_an_error_line_wherever_that_is_cut():
    key = "ghp_" + "a1B2" * 9
    for words in (0, 56, 94, 97):
        log = "ERROR " + "word " * words + key + " was refused\n" + "INFO fine\n" * 1000
        (file,) = (await Shelf(log=log.encode()).read(Attachments(read_here))).files
        assert file.has_errors and "ghp_" not in file.text + file.gist


async def test_what_was_not_read_is_named_with_its_reason_and_the_rest_is_read():
    attached = [
        Attachment("*big*.log", size=26 * 2**20),
        Attachment("clip.mov", media_type="video/quicktime"),
        *map(Attachment, ["deleted.txt", "empty", "good", "six", "seven"]),
    ]
    shelf = Shelf(good=b"My order is late", empty=b"")
    read = await Attachments(read_here).read(shelf, attached)
    assert [(file.gist, file.has_errors) for file in read.files] == [("My order is late", False)]
    assert shelf.fetched == ["deleted.txt", "empty", "good"]
    said = [r"\*big\*.log: it is over 25 MB", "clip.mov: I read only", "deleted.txt: it is no"]
    said += ["no text in empty", "5 files at a time, so I did not read six, seven"]
    assert all(words in note for words, note in zip(said, read.notes("en"), strict=True))
    assert "25MB를 넘어" in read.notes("ko")[0]


async def test_a_reader_is_stopped_at_the_time_limit():
    async def endless(name, data):
        await asyncio.Event().wait()

    read = await Shelf(slow=b"x").read(Attachments(endless, seconds=0.01))
    assert "slow: it took too long" in read.notes("en")[0]


async def test_a_reader_that_fails_costs_only_its_file():
    async def fragile(name, data):
        if name == "first":
            raise MemoryError
        return await read_here(name, data)

    read = await Shelf(first=b"one", second=b"two").read(Attachments(fragile))
    assert [file.text for file in read.files] == ["two"]
    assert "first because of a problem on my side" in read.notes("en")[0]


async def test_switched_off_nothing_is_fetched():
    shelf = Shelf(log=b"ERROR")
    read = await shelf.read(built(CITEDESK_READ_FILES="false"))
    assert (read.files, shelf.fetched) == ((), [])
    assert "did not read log" in read.notes("en")[0]


def test_a_missing_ocr_model_is_refused_at_the_start(tmp_path):
    with pytest.raises(UsageError, match=r"CITEDESK_OCR_MODEL.*not an \.onnx file"):
        built(CITEDESK_OCR_MODEL=str(tmp_path / "korean.onnx"))


def test_every_reason_has_a_phrase():
    assert {f"file_{reason}" for reason in get_args(Shortfall)} <= catalogue().keys()
