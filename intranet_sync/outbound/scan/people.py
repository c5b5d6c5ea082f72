"""Tables and lists of people, with the means to reach them."""

import re
from collections.abc import Iterator

from intranet_sync.outbound.scan.hits import Hit
from shared.messages import Message
from shared.text.normalising import HAN

_FEWEST_PEOPLE = 3
_SHOWN_ROWS = 5
_LONGEST_ROW = 300
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅"
    "方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳"
)
_NAME = re.compile(rf"(?<![{HAN}])[{_SURNAMES}] ?[{HAN}]{{1,3}}(?![{HAN}])|\b[A-Z][a-z]+,? [A-Z][a-z]+\b")
_MOBILE = re.compile(
    r"(?<![\d.])(?:(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,4}|07\d{3} ?\d{6}"
    r"|\(?\d{3}\)?[ -]\d{3}-\d{4})(?!\d)"
)
_PASSPORT = re.compile(r"(?<![A-Za-z0-9])(?:[EGDSPHMK]\d{8}|(?:E[A-HJ-NP-Z]|[DSP]E)\d{7})(?![A-Za-z0-9])")
_ADDRESS = re.compile(
    rf"[{HAN}]{{1,8}}(?:路|街|巷|胡同|大道|小区|花园|村|弄)[{HAN}]{{0,4}}\d+ ?(?:号|栋|幢|单元|组|弄)"
    r"|\b\d{1,5} (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Close|Way)\b"
)
_NAME_HEADING = re.compile(r"姓\s*名|联系人|(?i:\b(?:sur)?name\b)")
_PRIVATE_HEADING = re.compile(r"手机|电话|联系方式|住址|地址|护照|(?i:\b(?:mobile|cell|phone|address|passport)\b)")
_NAMED_PASSPORT = re.compile(r"(?:护照|(?i:passport))[^\d\n]{0,12}?(?<![A-Za-z])[A-Z]{0,2}\d{7,9}(?!\d)")


def people_hits(text: str) -> Iterator[Hit]:
    """One hit for all the rows of a text. Under a heading that names its columns, one row is enough."""
    lines, rows, has_heading, count = text.split("\n"), [], False, 0
    for number, line in enumerate(lines):
        details = max(len(pattern.findall(line)) for pattern in (_MOBILE, _PASSPORT, _ADDRESS))
        # A table may come with a cell on each line.
        near = " ".join(lines[max(number - 3, 0) : number + 1]) if len(line) < 40 else line
        if not details:
            is_heading = len(near) < _LONGEST_ROW and not re.search(r"\d{4}|[。:]", near)
            has_heading |= bool(is_heading and _NAME_HEADING.search(near) and _PRIVATE_HEADING.search(line))
        elif has_heading or _NAME.search(near):
            rows.append(line.strip()[:_LONGEST_ROW])
            count += _FEWEST_PEOPLE if has_heading else min(details, max(len(_NAME.findall(line)), 1))
    if count >= _FEWEST_PEOPLE:
        reason = Message(
            f"It lists people with their phone numbers, addresses or passport numbers (rows: {len(rows)}).",
            f"含有人员名单及其电话号码、住址或护照号码（{len(rows)} 行）。",
        )
        yield Hit(False, reason, "\n".join(rows[:_SHOWN_ROWS]), after="\n…" * (len(rows) > _SHOWN_ROWS))
    else:
        for found in _NAMED_PASSPORT.finditer(text):
            yield Hit.at(False, Message("It holds a passport number.", "含有护照号码。"), text, *found.span())
