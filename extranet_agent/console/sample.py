"""A disarmed article as HTML for the preview. Its pictures are in the page, and its links are inert."""

import base64
import re

from django.utils.html import format_html
from django.utils.safestring import SafeString

from extranet_agent.operations.preview import Preview
from shared.messages import Message
from shared.web.responses import said

# The allow-list writes every attribute in double quotes, and every other "<" as a reference.
_PICTURE = re.compile(r'<img((?:[^<>"]|"[^"]*")*+)>')
_NUMBER = re.compile(r'data-picture="(\d{1,4})"')


def sample_html(preview: Preview) -> SafeString:
    if not (content := preview.sample):
        return SafeString("")

    def placed(tag: re.Match[str]) -> str:
        number = _NUMBER.search(tag[1])
        if not number or int(number[1]) >= len(content.pictures):
            return ""
        picture = content.pictures[int(number[1])]
        if picture.withheld or not picture.data:
            notice = Message("A picture was withheld.", "此处有一张图片未获放行。")
            return format_html('<span class="withheld">{}</span>', said(notice + (picture.withheld or Message("", ""))))
        kind = "png" if picture.data.startswith(b"\x89PNG") else "jpeg"
        return f'<img alt="" src="data:image/{kind};base64,{base64.b64encode(picture.data).decode()}">'

    return SafeString(_PICTURE.sub(placed, content.body))
