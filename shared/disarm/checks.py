"""Chooses the check for a file by its real type. Runs only in a confined process, and loads each parser when needed."""

import codecs
import re

from shared.disarm import filetypes
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, UNREADABLE, Admitted, Unsafe, Verdict, Withheld
from shared.messages import Message
from shared.text.decoding import decode_foreign
from shared.text.garbling import is_garbled

_MARKUP = re.compile(r"\s*<(!doctype|html|head|body|table|meta|\?xml)", re.IGNORECASE)


def check(data: bytes, limits: Disarming, *, picture_only: bool) -> Verdict:
    media_type = filetypes.sniff(data)
    if picture_only and not media_type.startswith("image/"):
        return Withheld(
            Message("It is not a picture in a format that can be checked.", "这不是可检查格式的图片。"), media_type
        )
    try:
        if media_type == filetypes.TIFF and not picture_only:
            from shared.disarm.tiff import disarm_tiff

            return disarm_tiff(data, limits)
        return _admit(data, media_type, limits)
    except Unsafe as unsafe:
        return Withheld(unsafe.reason, media_type)
    except MemoryError:
        return Withheld(TOO_COSTLY, media_type)
    except Exception:
        # Parsers raise all manner of things on a hostile file, and each means the same.
        return Withheld(UNREADABLE, media_type)


def _admit(data: bytes, media_type: str, limits: Disarming) -> Admitted:
    if media_type.startswith("image/"):
        from shared.disarm.pictures import disarm_picture

        return disarm_picture(data, limits)
    if media_type == filetypes.PDF:
        from shared.disarm.pdf import disarm_pdf

        return disarm_pdf(data)
    if media_type in (filetypes.ZIP, filetypes.ARCHIVE):
        from shared.disarm.packages import ARCHIVE, disarm_package

        if media_type == filetypes.ARCHIVE:
            raise Unsafe(ARCHIVE)
        return disarm_package(data)
    if media_type == filetypes.OLE:
        from shared.disarm.legacy_office import check_legacy_office

        return check_legacy_office(data)
    if media_type == filetypes.RTF:
        from shared.disarm.rtf import convert_rtf

        return convert_rtf(data, limits)
    if media_type == filetypes.TEXT:
        return _plain_text(data)
    if media_type == filetypes.PROGRAM:
        raise Unsafe(Message("It is a program.", "文件是可执行程序。"))
    raise Unsafe(Message("It is not of a type that can be checked.", "文件不属于可检查的类型。"))


def _plain_text(data: bytes) -> Admitted:
    """Served as .txt, so that neither a script nor a formula in it can run."""
    text, note = decode_foreign(data), None
    if not data.startswith(codecs.BOM_UTF8) and is_garbled(text):
        raise Unsafe(Message("Its text is in an encoding that cannot be read.", "文件的文字编码无法识别。"))
    if _MARKUP.match(text):
        # Many a site's ".doc" or ".xls" is a web page.
        from shared.disarm.markup import body_text, clean_body

        text = body_text(clean_body(text))
        note = Message("It was a web page, and only its text is kept.", "该文件实为网页，仅保留了文字。")
    return Admitted(text.encode("utf-8-sig"), filetypes.TEXT, text=text, note=note)
