"""Gives the desk a reader of files that runs in a child process."""

from functools import partial

from bots.desk.attachments import Attachments
from citedesk.child import run_in_child
from citedesk.settings import Settings
from rag.files.reading import Reading


def build_attachments(settings: Settings) -> Attachments:
    async def read(name: str, data: bytes) -> Reading:
        return await run_in_child(partial(_read, name, data), settings, "file-reading")

    reader = read if settings.read_files else None
    return Attachments(reader, settings.file_megabytes, settings.file_seconds)


def _read(name: str, data: bytes, settings: Settings) -> Reading:
    from ingestion.attachments import read_attachment  # The serving process never loads it.

    return read_attachment(
        name, data, ocr_model=settings.ocr_model, keep_image=settings.model_sees_images
    )
