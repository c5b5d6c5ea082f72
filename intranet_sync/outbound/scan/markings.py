"""Judges a classification marking by where and how it stands. In running text, words are judged as words."""

import re
from collections.abc import Iterator
from itertools import accumulate

from intranet_sync.outbound.scan import vocabulary as words
from intranet_sync.outbound.scan.hits import Hit, Place
from intranet_sync.outbound.scan.vocabulary import CAVEAT, GRADE, GRADE_ONLY, LABEL, PAPERS, TERM
from shared.messages import Message
from shared.text.normalising import HAN
from shared.text.segmenting import words as segmented

_LONGEST_MARKING = 160
_SHORT_LINE = 60
_WRAPPED_LINE = 20
_APART = (Place.NAME, Place.MARGIN, Place.STAMP, Place.PROPERTY, Place.AUTHOR)
_EN_CERTAIN = words.EN_CERTAIN.replace(" ?", "\0").replace(" ", r"[\W_]{1,3}").replace("\0", r"[\W_]{0,3}")
_NOT_LETTER = re.compile(r"[\W_]+")
_MAY_HOLD_ONE = re.compile(r"[密仅不内外公敏限勿禁得控收退焚毁回]|[A-Za-z]")

_LABELLED = re.compile(
    rf"{LABEL}[\])】]?(?P<link>\s*[:=]\W{{0,4}}|[\s|\-—(\[【]{{0,6}}|[定确]{{0,2}}[为是系]\W?)(?:[一二三]级)?"
    rf"(?:{GRADE}|(?i:{words.EN_GRADE}))"
    r"|(?:公开(?:方式|属性|选项|形式|类别|类型|范围)|是否公开)\W{1,4}(?:不予|暂不|不宜|免予|不)公开"
    rf"|(?i:{words.EN_LABEL}\s*[:=\t–—-]\W{{0,3}}(?:{_EN_CERTAIN}|{words.EN_GRADE}|sensitive|proprietary)\b)"
)
_STARRED = re.compile(
    rf"{GRADE}级?\s*[★☆▲△*※✭⭐●◆]\s*(?:{TERM}|\d{{4}})|(?<![{HAN}]){GRADE}级?\s*[★☆▲△](?![★☆▲△])"
    r"|\b(?:TOP SECRET|SECRET|CONFIDENTIAL|CUI|TS|S|C|U)//[A-Z]{2,}"
)
_OTHER_LABEL = re.compile(
    rf"(?<![{HAN}])(?:密\s*[级等]|[保机涉]密(?:等级|级别|期限))\s*:\s*(?!(?i:{words.UNGRADED})|[^\s:]{{1,6}}:)[^\W_]\S{{0,10}}"
)
_EMPTY_BOX = re.compile("[□☐○]")
# Brackets, a wide gap or a bar set a part of a line off. So does a single space or a dash, less surely.
_BRACKETED = re.compile(r"[\[(【〔〖<{]([^\[\]()【】〔〕〖〗<>{}]{2,60})[\])】〕〗>}]")
_WIDE_GAP = re.compile(r"\t|\s{2,}|\s*[|•·]\s*|\s[-–—/]\s|——")
_NARROW_GAP = re.compile(rf"(?<=[{HAN}])\s|\s(?=[{HAN}])|[_—–]|(?<=[{HAN}])-|-(?=[{HAN}])")
_CLAUSE_END = re.compile(r"[,:;!。、(]|\.(?:\s|$)")
# A yearly report on open government counts what was 不予公开.
_TALLY = re.compile(r"\t\d+\t\d+\s*$")
_HEADING_OR_TITLE = re.compile(
    r"\s*(?:\(?(?:\d{1,2}(?:\.\d{1,2})*|[一二三四五六七八九十]{1,3})[.、)]|\d{1,2}\.\d|[•\-]\s|《|#\S)|.*[?》]\s*$"
)
# Alone in a cell, between brackets in a sentence or as a search term, these have everyday meanings.
_EVERYDAY = re.compile(
    r"(?:(?:公司|单位|集团|机关)?内部|秘密|保密|涉密|不公开|(?:商业|国家|技术)[秘机]密|内部信息|internal|secret"
    r"|restricted|tradesecret|cui)\d*"
)
_SURE = re.compile(rf"[绝机]密|工作秘密|商密|{CAVEAT}")
_OWNED = re.compile(
    rf"(?:.{{0,30}}(?:有限(?:责任)?公司|集团|研究[院所]|银行|大学|[厅局委])\s?(?:内部)?(?:{GRADE_ONLY}{PAPERS}"
    rf"|[绝机]密|商业秘密|商密)"
    r"|(?:©.{0,12})?(?:[A-Z0-9][\w&.,'-]*\s+){1,5}(?:Confidential|CONFIDENTIAL|Proprietary|Internal|Restricted)"
    r"(?: Information)?)\W*"
)
_COMPANY = re.compile(r"有限(?:责任)?公司|\b(?:Inc|Corp|Corporation|Ltd|LLC|GmbH|Co|PLC|Group)\b", re.IGNORECASE)

_IN_A_SENTENCE = re.compile(
    rf"{CAVEAT}|绝密|(?:核心|普通)商密|(?:机密|秘密|涉密|商密|保密)(?:级|文件|资料|材料|文档)|(?:此件|本件"
    rf"|本文件?)[^,。;]{{0,4}}不(?:予|宜|得)?公开"
)
_THIS = (
    rf"(?:本|此|该|这份|以下|下列|以上|上述|所附)(?:{PAPERS}|文|函|表|稿|报告|通知|方案|纪要|内容|附件|手册|合同"
    rf"|名单|图纸|规划|讲话|电)"
)
_WHO_MAY_SEE = re.compile(
    rf"{_THIS}[^,。;!?]{{0,8}}?(?:不予|不得|不宜|不可|暂不|严禁|禁止|请勿|不)(?:向\w{{1,8}}?|对外|擅自)?"
    r"(?:公开|披露|泄露|透露|传播|转发|扩散|上网|对外)"
    r"|仅[供限]\w{1,10}?(?:参阅|传阅|阅知|掌握|知悉)|^\W*[仅只]限\w{1,10}?(?:阅读|查阅|传达)\W*$"
    r"|^\W*(?:商业|技术|国家)[秘机]密,\w{2,12}\W*$"
    r"|(?:不得|严禁|禁止|请勿)向(?:任何)?(?:第三[方人]|外界|无关人员)(?:披露|泄露|透露|传播)"
    r"|^\W*(?:Confidential\b[\w ]{0,40}|Contains (?:\w+ )?(?i:trade secrets|confidential|proprietary"
    r"|classified)[\w ]{0,30})\W*$"
)
_OF_ITSELF = re.compile(
    rf"{_THIS}(?:(?![不未无非])[^,。;!?]){{0,14}}?(?:为|是|系|属于?|含有?|涉及|包含|定为|按照?)"
    rf"(?:(?![不未无非])[^,。;!?]){{0,8}}?(?P<word>[绝机秘商涉]密|内部(?!\w)|保密(?:信息|内容|\b))"
)
_EN_IN_A_SENTENCE = re.compile(
    rf"\b(?:{_EN_CERTAIN})\b|\b(?:this|these|the (?:attached|following|enclosed|information (?:contained )?"
    rf"(?:in this|herein)))\s(?:\w+\s){{0,2}}?"
    r"(?:documents?|e-?mail|message|report|memo(?:randum)?|files?|materials?|information|presentation"
    r"|communication|attachments?|paper|letter|draft)\b"
    r"(?:(?!\bnot?\b)[^.]){0,60}?\b(?:is|are|contains?|be|remains?)\s(?:(?!not?\b)\w+,?\s){0,3}?(?:confidential"
    r"|classified|restricted|secret|proprietary|privileged|trade secrets)\b"
    r"|\b(?:keep|treat)\s(?:this|it|these)\s(?:\w+\s){0,2}(?:confidential|secret)\b",
    re.IGNORECASE,
)
_SHOUTED = re.compile(r"(?<![A-Za-z])(?:SECRET|CONFIDENTIAL|RESTRICTED)(?![A-Za-z])")
_ANY_GRADE = re.compile(r"[绝机秘商涉]密|(?i:(?<![a-z])(?:confidential|secret|restricted)(?![a-z]))")

_Span = tuple[bool, int, int]


def marking_hits(text: str, place: Place) -> Iterator[Hit]:
    """At most one hit on each line of simplified text, unless the line is a paragraph with several passages."""
    lines, reported = _upright(text).split("\n"), set()
    for number, line in enumerate(lines):
        # A PDF repeats its footer on every page.
        if line in reported or not _MAY_HOLD_ONE.search(line):
            continue
        above, below = (lines[at].strip() if 0 <= at < len(lines) else "" for at in (number - 1, number + 1))
        spans = list(_formal(line)) or list(_standing(line, above, place))
        if not spans and place != Place.AUTHOR:
            spans = list(_in_running_text(line, place))
        # The lines of a hidden part are scraps, and no context for each other.
        before, after = ("", "") if place == Place.HIDDEN else (above and above + "\n", below and "\n" + below)
        reached = -1
        for blocks, start, end in sorted(spans, key=lambda span: span[1]):
            if start > reached or blocks:
                reported.add(line)
                reached = end + _SHORT_LINE // 2
                reason = _reason(blocks, line[start:end])
                yield Hit.at(blocks, reason, before + line + after, len(before) + start, len(before) + end)


def _reason(blocks: bool, found: str) -> Message:
    shown = re.sub(r"\d[\d -]{9,}(\d{4})", r"…\1", " ".join(found.split()))
    shown = shown if len(shown) <= 40 else f"{shown[:15]}…{shown[-20:]}"
    if blocks:
        return Message(f"It bears the classification marking “{shown}”.", f"含有密级标识“{shown}”。")
    return Message(f"“{shown}” may be a classification marking.", f"“{shown}”可能是密级标识。")


def _upright(text: str) -> str:
    """A stamp or a side margin has one character a line."""
    return re.sub(rf"(?m)(?:^ *[{HAN}★▲] *\n)+ *[{HAN}★▲] *$", lambda column: "".join(column[0].split()), text)


def _formal(line: str) -> Iterator[_Span]:
    """After a label, or with a star and a term."""
    for found in _STARRED.finditer(line):
        yield True, *found.span()
    for found in _LABELLED.finditer(line):
        is_field = ":" in (found["link"] or ":") or len(line.strip()) <= len(found[0]) + 8
        is_choice = _EMPTY_BOX.search(line, found.start(), found.end() + 12) or re.match(
            rf"[、/]{GRADE}", line[found.end() :]
        )
        yield is_field and not is_choice, *found.span()


def _standing(line: str, above: str, place: Place) -> Iterator[_Span]:
    """Alone on its line, or set off from the rest of it."""
    stripped = re.sub(r"\.\w{2,4}$", "", line.strip()) if place == Place.NAME else line.strip()
    is_row = "\t" in line and place not in _APART
    weak_here = is_row or place in (Place.TERMS, Place.HIDDEN, Place.CHANGE, Place.AUTHOR)

    def span(part: str, sure: bool, everyday: bool | None) -> Iterator[_Span]:
        """`everyday` says whether a word with an everyday meaning blocks here. With None, it is passed over."""
        if (kind := _kind(part)) and not (everyday is None and kind != "marking"):
            start = line.find(part.strip())
            yield (
                sure and (kind == "marking" or (kind == "everyday" and bool(everyday))),
                start,
                start + len(part.strip()),
            )

    if place == Place.HIDDEN:
        yield from span(stripped, False, None)
        return
    if _kind(stripped):
        is_wrapped = len(above) >= _WRAPPED_LINE and above[-1].isalnum() and re.search(r"[。.,;”)]$", stripped)
        is_in_doubt = is_wrapped or _HEADING_OR_TITLE.match(stripped) or (is_row and _TALLY.search(stripped))
        if not (is_wrapped and _kind(stripped) != "marking"):
            yield from span(stripped, not is_in_doubt, not weak_here or ("\t" not in stripped and is_row))
        return
    is_short = len(stripped) <= _SHORT_LINE or place in _APART
    for found in _BRACKETED.finditer(stripped):
        at_an_end = found.start() == 0 or found.end() == len(stripped)
        is_tag = found[0][0] in "【[〔〖" or (is_short and at_an_end and not is_row)
        yield from span(found[1], is_tag or at_an_end, True if is_tag else None)
    if len(parts := _WIDE_GAP.split(stripped)) > 1 and (is_short or is_row or len(stripped) <= _LONGEST_MARKING):
        for part in parts:
            # News is set with two spaces after a full stop, and dashes.
            is_apart = place in _APART or is_row or part[-1:] not in ".。,"
            yield from span(part, is_apart and not _HEADING_OR_TITLE.match(part), place in _APART or part.isupper())
    if not is_short:
        return
    if len(parts := _NARROW_GAP.split(stripped)) > 1:
        for part in (parts[0], parts[-1]) if place not in _APART else parts:
            yield from span(part, bool(_SURE.search(part)) or place in _APART, False)
    if len(parts := [part for part in _CLAUSE_END.split(stripped) if part.strip()]) > 1:
        yield from span(parts[0], False, False if place in _APART or parts[0].isupper() else None)
        yield from span(parts[-1], False, None)
    if _OWNED.fullmatch(stripped) and not stripped.startswith(("The ", "THE ")):
        start = line.find(stripped)
        yield bool(_COMPANY.search(stripped)), start, start + len(stripped)


def _kind(part: str) -> str:
    """Whether all of it is a "marking", one with an "everyday" meaning too, or "doubtful". Empty for anything else."""
    if len(part) > _LONGEST_MARKING * 3:
        return ""
    letters = _NOT_LETTER.sub("", part).lower()
    if not letters or len(letters) > _LONGEST_MARKING:
        return ""
    unlabelled = re.sub(rf"^(?:{LABEL}|保密期限)", "", letters)
    rest, marks = words.MARKING.subn(" ", unlabelled)
    if marks and not words.FURNITURE.sub("", words.DOUBTFUL.sub(" ", rest)).strip():
        return "everyday" if _EVERYDAY.fullmatch(letters) else "marking"
    rest, doubts = words.DOUBTFUL.subn(" ", unlabelled)
    return "doubtful" if doubts and not words.FURNITURE.sub("", rest).strip() else ""


def _in_running_text(line: str, place: Place) -> Iterator[_Span]:
    for found in _IN_A_SENTENCE.finditer(line):
        if _begins_a_word(line, found.start()):
            yield False, *found.span()
    for found in _OF_ITSELF.finditer(line):
        if _begins_a_word(line, found.start("word")):
            yield False, *found.span()
    for pattern in (_OTHER_LABEL, _WHO_MAY_SEE, _EN_IN_A_SENTENCE):
        yield from ((False, *found.span()) for found in pattern.finditer(line))
    # A headline in capitals shouts every word.
    if not line.isupper():
        yield from ((False, *found.span()) for found in _SHOUTED.finditer(line))
    if place in _APART and len(line) <= _SHORT_LINE and not re.search(r"[。.!?》]\s*$", line):
        yield from (
            (False, *found.span()) for found in _ANY_GRADE.finditer(line) if _begins_a_word(line, found.start())
        )


def _boundaries(line: str, start: int) -> set[int]:
    """Where the words around a place begin and end."""
    first = start - len(re.split(rf"[^{HAN}]", line[max(start - 12, 0) : start])[-1])
    run = re.split(rf"[^{HAN}]", line[first : start + 16])[0]
    return set(accumulate(map(len, segmented(run)), initial=first))


def _begins_a_word(line: str, start: int) -> bool:
    """杜绝密集 holds no 绝密, and 手机密码 no 机密. 属于绝密 and 国家机密文件 do."""
    if line[start].isascii() or line[start + 1] != "密":
        return True
    return start + 1 not in _boundaries(line, start)
