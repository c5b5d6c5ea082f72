"""Only a picture's pixels get through: it is decoded, and written afresh."""

import io
from typing import Any

from PIL import ExifTags, Image, ImageOps, ImageSequence, JpegImagePlugin, TiffImagePlugin

from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Unsafe
from shared.messages import Message

_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
_PHOTOGRAPHS = {"JPEG", "MPO", "WEBP", "AVIF"}
_JPEG_MAX_SIDE = 65_500
_THUMBNAIL = 1
_LEAST_DPI, _MOST_DPI, _MOST_STRETCH = 50, 2400, 2.5
_A4_INCHES = 8.27


def disarm_picture(data: bytes, limits: Disarming) -> Admitted:
    source = open_picture(data)
    if len(frames := page_frames(source)) > 1:
        # Keeping its first page alone would lose the rest unnoticed. As an attachment, it becomes a PDF.
        raise Unsafe(
            Message("It is a picture of several pages, which cannot be rewritten.", "这是多页图片，无法重新生成。")
        )
    source.seek(frames[0])
    pixels = plain_pixels(source, limits)
    across, down = resolution(source)
    if source.format == "TIFF" and across != down:
        # A fax has half as many lines to the inch as dots.
        pixels = pixels.resize((pixels.width, round(pixels.height * across / down)))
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


def open_picture(data: bytes) -> Image.Image:
    # `plain_pixels` has our own limit, which says more.
    Image.MAX_IMAGE_PIXELS = None
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def page_frames(source: Image.Image) -> list[int]:
    """The frames of a TIFF, without its thumbnails. Of any other picture, the first."""
    if not isinstance(source, TiffImagePlugin.TiffImageFile):
        return [0]
    frames = enumerate(ImageSequence.Iterator(source))
    pages = [number for number, _ in frames if not source.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL]
    return pages or [0]


def resolution(source: Image.Image) -> tuple[float, float]:
    """Dots to the inch, across and down. For a file that gives none that can be believed, those of an A4 page."""
    across, down = map(float, source.info.get("dpi", (0, 0)))
    if _LEAST_DPI <= across <= _MOST_DPI and across / _MOST_STRETCH <= down <= across * _MOST_STRETCH:
        return across, down
    return (min(source.size) / _A4_INCHES,) * 2


def plain_pixels(source: Image.Image, limits: Disarming) -> Image.Image:
    """The present frame, upright, as grey, RGB or RGBA. Raises Unsafe."""
    if source.width * source.height > limits.max_megapixels * 1e6:
        size, limit = f"{source.width}×{source.height}", f"{limits.max_megapixels:g}"
        raise Unsafe(
            Message(f"The picture is {size}, over {limit} megapixels.", f"图片尺寸为 {size}，超过 {limit} 百万像素。")
        )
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
