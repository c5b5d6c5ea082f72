"""A scanner's or fax machine's TIFF of several pages becomes a PDF of fresh pixels."""

import io
from contextlib import ExitStack

import pikepdf
from PIL import Image

from shared.disarm.filetypes import PDF
from shared.disarm.pictures import disarm_picture, open_picture, page_frames, plain_pixels, resolution
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Unsafe
from shared.messages import Message

_MOST_PAGES = 1_000
_CONVERTED = Message(
    "It was a TIFF of several pages, and its pages were made into a PDF.", "原文件为多页 TIFF，各页已转为 PDF。"
)


def disarm_tiff(data: bytes, limits: Disarming) -> Admitted:
    source = open_picture(data)
    frames = page_frames(source)
    if len(frames) == 1:
        return disarm_picture(data, limits)
    if len(frames) > _MOST_PAGES:
        raise Unsafe(Message(f"It has more than {_MOST_PAGES:,} pages.", f"文件超过 {_MOST_PAGES:,} 页。"))
    output, size, limit = io.BytesIO(), 0, limits.max_file_megabytes
    with pikepdf.new() as document, ExitStack() as pages:
        for frame in frames:
            source.seek(frame)
            page = _as_pdf(source, limits)
            # The other side would not open it.
            if (size := size + len(page)) > limit << 20:
                raise Unsafe(Message(f"As a PDF it is larger than {limit} MB.", f"转为 PDF 后大于 {limit} MB。"))
            document.pages.extend(pages.enter_context(pikepdf.open(io.BytesIO(page))).pages)
        document.save(output, static_id=True)
    return Admitted(output.getvalue(), PDF, note=_CONVERTED)


def _as_pdf(frame: Image.Image, limits: Disarming) -> bytes:
    """One page at a time, since Pillow would hold all their pixels at once."""
    pixels, output = plain_pixels(frame, limits), io.BytesIO()
    pixels.info.clear()
    if frame.mode == "1":
        pixels.convert("1", dither=Image.Dither.NONE).save(output, "PDF", dpi=resolution(frame))
        return output.getvalue()
    if pixels.mode == "RGBA":
        pixels = Image.alpha_composite(Image.new("RGBA", pixels.size, "white"), pixels).convert("RGB")
    pixels.save(output, "PDF", dpi=resolution(frame), quality=85)
    return output.getvalue()
