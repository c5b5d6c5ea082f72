"""Only a picture's pixels get through: it is decoded, and written afresh."""

import io
from typing import Any

from PIL import Image, ImageOps, JpegImagePlugin

from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Unsafe
from shared.messages import Message

_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
_PHOTOGRAPHS = {"JPEG", "MPO", "WEBP", "AVIF"}
_JPEG_MAX_SIDE = 65_500


def disarm_picture(data: bytes, limits: Disarming) -> Admitted:
    # Our own limit follows, and says more.
    Image.MAX_IMAGE_PIXELS = None
    source = Image.open(io.BytesIO(data), formats=_FORMATS)
    if source.width * source.height > limits.max_megapixels * 1e6:
        size, limit = f"{source.width}×{source.height}", f"{limits.max_megapixels:g}"
        raise Unsafe(
            Message(f"The picture is {size}, over {limit} megapixels.", f"图片尺寸为 {size}，超过 {limit} 百万像素。")
        )
    if source.format == "TIFF" and getattr(source, "is_animated", False):
        # A scanned document. Keeping its first page alone would lose the rest unnoticed.
        raise Unsafe(
            Message("It is a picture of several pages, which cannot be rewritten.", "这是多页图片，无法重新生成。")
        )
    pixels = _plain_pixels(source)
    if pixels.width > limits.max_picture_width:
        # Only the width is bound: a long poster must stay legible.
        height = max(1, round(pixels.height * limits.max_picture_width / pixels.width))
        pixels = pixels.resize((limits.max_picture_width, height), Image.Resampling.LANCZOS, reducing_gap=2)
    pixels.info.clear()
    output = io.BytesIO()
    if source.format in _PHOTOGRAPHS and pixels.mode != "RGBA" and pixels.height <= _JPEG_MAX_SIDE:
        pixels.save(output, "JPEG", **_jpeg_quality(source))
        media_type = "image/jpeg"
    else:
        pixels.save(output, "PNG", compress_level=4)
        media_type = "image/png"
    return Admitted(output.getvalue(), media_type, width=pixels.width, height=pixels.height)


def _plain_pixels(source: Image.Image) -> Image.Image:
    """The first frame, upright, as grey, RGB or RGBA."""
    upright = ImageOps.exif_transpose(source)
    if upright.mode.startswith("I;16"):
        upright = upright.point(lambda shade: shade / 256).convert("L")
    if upright.has_transparency_data:
        return upright.convert("RGBA")
    return upright.convert("L" if upright.mode in ("1", "L") else "RGB")


def _jpeg_quality(source: Image.Image) -> dict[str, Any]:
    """A picture is encoded on each side. With its own tables, the second time loses almost nothing."""
    if isinstance(source, JpegImagePlugin.JpegImageFile) and source.mode == "RGB" and len(source.quantization) == 2:
        tables = [table for _, table in sorted(source.quantization.items())]
        return {"qtables": tables, "subsampling": JpegImagePlugin.get_sampling(source)}
    return {"quality": 88}
