"""What cannot be carried leaves a mark in its place, which says what it was."""

from enum import Enum
from html import escape
from typing import NamedTuple

from shared.messages import Message


class Gap(Enum):
    FRAME = Message("an embedded page", "内嵌页面")
    VIDEO = Message("a video", "视频")
    SOUND = Message("a sound recording", "音频")
    DRAWING = Message("a drawing or chart", "图形或图表")
    FORMULA = Message("a formula", "公式")
    OBJECT = Message("embedded content", "内嵌内容")
    PICTURE = Message("a picture", "图片")
    WRITTEN = Message(
        "text that a script writes, given here as the script spells it", "由脚本写入的文字，以下为脚本中的原文"
    )
    FILE = Message("a file that has no address to fetch it from", "没有下载地址的文件")
    MORE_FILES = Message("the attachments past the limit on their number", "超出数量上限的附件")
    LATER_PAGES = Message("the later pages, which only a script can turn to", "须由脚本翻页的后续页面")
    PAST_LIMIT = Message("the part past the limit on size", "超出大小上限的部分")

    @property
    def text(self) -> str:
        """In both languages, since a body is stored once for all its readers."""
        return f"[未收录：{self.value.zh} / Not carried: {self.value.en}]"

    def markup(self, address: str = "", words: str = "") -> str:
        """With an address, a reader can ask for it. `words` are those that it showed or was described by."""
        mark = f'<a href="{escape(address)}">{self.text}</a>' if address else self.text
        return f"<mark>{mark}</mark> {escape(words, quote=False)}".rstrip()


class Mark(NamedTuple):
    gap: Gap
    reference: str = ""
    words: str = ""
