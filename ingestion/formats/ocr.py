"""The text in a picture, by RapidOCR. It takes seconds and much memory, so call it in a child."""

import io
import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
from PIL import Image, ImageOps

from ingestion.formats.content import Content, Unreadable
from rag.text.decoding import normalize

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MAX_MEGAPIXELS = 64
WORKING_PIXELS = 1920 * 1080
"""Memory grows with the area. Larger screens draw larger letters, which survive the shrinking."""
MIN_CONFIDENCE = 0.8

# The bundled model knows no Hangul, and is sure that it sees Chinese or Japanese instead.
_MISREAD_HANGUL = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_ERROR_CODE = regex.compile(r"(?<![!-~])[A-Z]{1,5}[-_]?\d{3,5}(?![!-~])")


class TooManyPixels(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"too large (over {MAX_MEGAPIXELS} megapixels)")


class _Piece(NamedTuple):
    left: float
    top: float
    bottom: float
    text: str
    legible: bool


def open_image(data: bytes) -> Image.Image:
    """Upright, opaque and of the working size. Its pixels are counted before any is unpacked."""
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise TooManyPixels from None
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        raise TooManyPixels
    ImageOps.exif_transpose(image, in_place=True)
    return _flattened(image)


def read_image(image: Image.Image, model: Path | None = None) -> Content:
    """A line for each row of text; `left_out` names the rows that could not be made out.

    `model` is a RapidOCR recognition model in place of the bundled one, as Korean needs.
    """
    lines, left_out = [], []
    for number, row in enumerate(_rows(_pieces(_flattened(image), model)), 1):
        line = " ".join(piece.text for piece in sorted(row))
        if not all(piece.legible for piece in row):
            # The rest of the row goes too: a password whose label is lost could not be masked.
            line = " ".join(_ERROR_CODE.findall(line))
            left_out.append((f"line {number}", "not legible"))
        lines.append(line)
    return Content("", normalize("\n".join(filter(None, lines))), left_out=tuple(left_out))


def _flattened(image: Image.Image) -> Image.Image:
    image = image if image.mode in ("RGB", "RGBA") else image.convert("RGBA")
    scale = math.sqrt(WORKING_PIXELS / (image.width * image.height))
    if scale < 1:
        image = image.resize((int(image.width * scale) or 1, int(image.height * scale) or 1))
    # Grey, so that both black and white letters on a clear ground still show.
    flat = Image.new("RGB", image.size, "darkgrey")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    return flat


@cache
def _engine(model: Path | None) -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": 32,  # By default, a thin strip is blown up to 736 pixels high.
            "Rec.model_path": model and str(model),
            "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # The other cores are for answers.
        }
    )


def _pieces(image: Image.Image, model: Path | None) -> list[_Piece]:
    if min(image.size) < 8:
        return []
    # Text that touches the edge of a tight crop is not found without a margin.
    pixels = np.pad(np.asarray(image)[:, :, ::-1], ((16, 16), (16, 16), (0, 0)), mode="median")
    # Calling the engine itself would silently drop the text that it found but could not read.
    found, _, read, _ = _engine(model).run_ocr_steps(pixels, {})
    if found.boxes is None or read.txts is None:
        return []
    pieces = []
    for box, text, score in zip(found.boxes, read.txts, read.scores, strict=True):
        (left, top), (right, bottom) = box.min(axis=0), box.max(axis=0)
        legible = score >= MIN_CONFIDENCE and bool(model or not _MISREAD_HANGUL.search(text))
        is_icon = right - left < 1.5 * (bottom - top)
        if legible or not is_icon:
            pieces.append(_Piece(left, top, bottom, text.strip(), legible))
    return pieces


def _rows(pieces: list[_Piece]) -> list[list[_Piece]]:
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if not rows or (piece.top + piece.bottom) / 2 > rows[-1][0].bottom:
            rows.append([])
        rows[-1].append(piece)
    return rows
