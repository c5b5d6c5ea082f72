"""The limits of reading a file's words."""

from shared.settings import Section, setting


class Attachments(Section):
    section = "attachments"

    ocr: bool = setting(True, "Read scans and photographed notices by OCR.", "用 OCR 识别扫描件和拍摄的通知。")
    max_scanned_pages: int = setting(
        500, "OCR reads no more pages of one file.", "单个文件最多用 OCR 识别的页数。", ge=1
    )
    max_characters: int = setting(
        20_000_000, "No more of one file's text is kept.", "单个文件最多保留的字数。", ge=1000, le=50_000_000
    )
    timeout_seconds: float = setting(
        300, "The time allowed for one file's text, or one scanned page.", "读取单个文件或识别一页的时限。", gt=0
    )
    memory_megabytes: int = setting(
        2048,
        "The address space allowed for that. OCR needs 1,200.",
        "此项工作可用的地址空间（MB）。OCR 需要 1200。",
        ge=256,
    )
