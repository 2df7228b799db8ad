import io
import struct
import zlib
from importlib.resources import files
from pathlib import Path

import pytest
from PIL import ExifTags, Image, ImageDraw

from ingestion.formats.ocr import TooManyPixels, open_image, read_image
from tests.fixtures.screenshots import screenshot

LINES = ("Payment failed", "Error E1042: the card was declined")
SIDEWAYS = Image.Exif()
SIDEWAYS[ExifTags.Base.Orientation] = 6


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"ground": "#1e1e1e", "ink": "#f66", "kind": "WEBP"},
        {"mode": "RGBA", "ground": (0, 0, 0, 0)},
        {"kind": "JPEG", "turn": 90, "exif": SIDEWAYS},
    ],
)
def test_a_screenshot_is_read_line_by_line(look):
    content = read_image(open_image(screenshot(*LINES, **look)))
    assert (content.text, content.left_out) == ("\n".join(LINES), ())


def test_another_recognition_model_can_be_named():
    model = next(Path(str(files("rapidocr"))).glob("models/*_rec_*.onnx"))
    assert read_image(open_image(screenshot(LINES[0])), model).text == LINES[0]


@pytest.mark.parametrize("size", [(1, 1), (200, 100), (3000, 2)])
def test_a_blank_picture_has_no_text(size):
    assert read_image(Image.new("P", size)).text == ""


def test_hangul_is_named_as_not_legible_and_takes_its_row_along():
    image = open_image(screenshot("Sign in", "                      hunter2abc9"))
    draw = ImageDraw.Draw(image)
    for x in range(8, 108, 20):  # 믐, five times: the default font has no Hangul.
        draw.rectangle((x + 3, 42, x + 14, 48), outline="black", width=2)
        draw.line((x, 52, x + 17, 52), "black", 2)
        draw.rectangle((x + 3, 56, x + 14, 62), outline="black", width=2)
    content = read_image(image)
    assert (content.text, content.left_out) == ("Sign in", (("line 2", "not legible"),))


@pytest.mark.parametrize("side", [9000, 60000])
def test_too_many_pixels_are_refused_by_the_header(side):
    Image.new("1", (1, 1)).save(saved := io.BytesIO(), "PNG")
    data = bytearray(saved.getvalue())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(TooManyPixels):
        open_image(bytes(data))
