from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from citedesk.settings.group import SettingsGroup
from citedesk.settings.storage import UserPath


def _onnx_file(path: Path) -> Path:
    if path.suffix != ".onnx" or not path.is_file():
        raise ValueError(f"{path} is not an .onnx file")
    return path


class AttachmentSettings(SettingsGroup):
    """Files in chat"""

    read_files: bool = Field(
        default=True, description="Whether the logs, documents and screenshots of askers are read."
    )
    file_megabytes: float = Field(
        default=25, gt=0, le=1000, description="The largest file, in MB, that is read."
    )
    file_seconds: float = Field(
        default=60, gt=0, description="How long fetching one file may take, and reading it."
    )
    ocr_model: Annotated[UserPath, AfterValidator(_onnx_file)] | None = Field(
        default=None,
        description="A RapidOCR recognition model (.onnx), for screenshots in Korean.",
    )
