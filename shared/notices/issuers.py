"""Who issued a notice, by its signature or its headline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from shared.notices.spelling import FULL_DAY, first_day, folded

MAX_ISSUERS = 40
_TAIL_LINES = 8
_SHORT_NAMES = ("团委", "工会", "纪委", "校办", "党办")

_KINDS = (
    "[部局厅委会院处室办所府署司组站馆社行科队团联网校园协台厂系心关]|[大中小]学|街道|中央|人大|单位|基地|机构|党校"
)
_NAME = (
    rf"(?:[A-Z]{{2,6}}|\d{{4}}(?=年))?[\u4e00-\u9fff][\u4e00-\u9fff\dA-Z“”\"·()-]{{0,44}}"
    rf"(?:{_KINDS})(?:\([\u4e00-\u9fff]{{1,20}}\))?"
)
_BODY = re.compile(_NAME)
_UNIT_OF_BODY = re.compile(
    r"[\u4e00-\u9fff]{2,20}(?:(?:大学|学院|政府|委员会|公司|[局厅])[\u4e00-\u9fff]{2,8}"
    r"|[省市县区州]\w{1,14}(?:[宫镇乡中]|[林农]场|监狱|热线))"
)
_NOT_BODY = re.compile(
    r"^(?:附(?!属)|各|特此|抄[送报]|主送|联系|地址|请|本[网站]|来源|[一二三四五六七八九十]+是)|关于|转发|的|[闭开][园馆]$|[执施试举进运]行$|[机相有]关单位$|^.{0,2}单位$"
)
_SEAL = re.compile(r"\((?:[盖公印签]?章|代章|此件[^()]*)\)")
_NAME_LABEL = re.compile(
    r"^(?:采购人|招标人|(?:采购|招标)?代理机构|(?:发布|发文|公示|公告|招聘|招标|采购)(?:单位|机关)):"
)
_SIGNER = re.compile(r"(?:总理|主席|[部省市县区局署厅行校院]长|主任)[\u4e00-\u9fff:]{2,5}")
_DATE_LINE = re.compile(rf"(.*?){FULL_DAY}(?:(?:\d\d?[时:]\d{{0,2}}分?)?发布)?(?:\([^()]*\))?")
_DATE_END = re.compile(r"(?:[日号號]|发布|[-/.]\d\d?)\s*(?:[(（][^()（）]*[)）])?。?$")
_PART_OF_DATE = re.compile(r"\w{4}年\w\w?月|\w\w?月\w{1,3}日|发布(?:日期|时间):.{8,20}")
_CLOSING_WORDS = re.compile(r"^(?:特此\w\w[。！!\s]|.*(?:。|电话.{7,20}\d)\s)\s*(?=\S)")
# What may stand between a signature and its date, or after them.
_ASIDE = re.compile(r"\([^()]*\)|附件?\d*:.*")
_SPACED_OUT = re.compile(r"(?<!\S\S)(?<=\S) +(?=\S(?!\S))")
_SPACED_NEXT = re.compile(r"(?<= \S [部局委署]) (?![办员])(?=(?:\S ){2,8}[部局委署行](?!\S))")
_IN_HEADLINE = re.compile(
    r"(?:【[^【】]*】|\[[^\[\]]*\])?(?:\d{4}年度?)?(.{2,120}?)[:：]?"
    r"(?:关于|關於|[印转][发發]|\d{4}年.*(?:公告|通告|简章)$|公开(?:招聘|遴选|选调)|(?:公告|通告|令)(?:$|[\s(（\d第]))"
)
_OPENS_HEADLINE = re.compile(
    r"([\u4e00-\u9fff]{2,12}[省市县区州镇][\u4e00-\u9fff]{0,14}?(?:人民政府|委员会|局(?!部)|厅|[医法学]院|大学)(?:办公[室厅]|.{2,4}分局)?)"
    r".{2,80}(?:公告|公示|通告)$"
)
_TAG = re.compile(r"[【\[](\w{2,20}[处部局院办室馆委])[】\]]")
_ADOPTED = re.compile(rf"\({FULL_DAY}[^()]*(?:通过|公布|发布)[^()]*\)")


@dataclass(frozen=True)
class Signature:
    issuers: tuple[str, ...] = ()
    day: date | None = None


def names_in(text: str) -> tuple[str, ...]:
    """The bodies that `text` names, in its own spelling. Empty unless it holds nothing else."""
    if not 2 <= len(text) <= 400:
        return ()
    names: list[str] = []
    pending = ""
    for word in re.split(r"[\s、,，;；]+", _SPACED_OUT.sub("", _SPACED_NEXT.sub("、", " ".join(text.split())))):
        pending += word
        plain = _NAME_LABEL.sub("", _SEAL.sub("", folded(pending)))
        if _NOT_BODY.search(plain):
            return ()
        if not plain or ((len(plain) > 2 or plain in _SHORT_NAMES) and _BODY.fullmatch(plain)):
            at = folded(pending).find(plain)
            names += _parted(pending[at : at + len(plain)]) if plain else []
            pending = ""
    return () if pending else tuple(dict.fromkeys(names))[:MAX_ISSUERS]


def _parted(name: str) -> list[str]:
    """Joint issuers may be typed with nothing between them: 河湾市财政局河湾市教育局."""
    return re.split(rf"(?<=[局厅会社行室府院])(?={re.escape(name[:3])})", name) if len(name) > 8 else [name]


def headline_issuers(headline: str) -> tuple[str, ...]:
    """As in 财政部 税务总局关于…的公告."""
    found, tag = _IN_HEADLINE.match(headline), _TAG.match(headline)
    lead = "" if found is None or re.match("[转轉层批]", found[1]) else found[1]
    names = names_in(re.sub(r"等[\d一二两三四五六七八九十]*个?(?:部门|部委|单位)$|(?:联合|聯合)$", "", lead))
    other = tag or _OPENS_HEADLINE.match(headline)
    return names or (names_in(other[1]) if other else ())


def find_signature(lines: Sequence[str]) -> Signature:
    """The first that names a body: what follows it is the document that the notice hands on."""
    signed: list[tuple[int, Signature]] = []
    for number, line in enumerate(lines):
        if len(line) < 120 and "\t" not in line.strip() and _DATE_END.search(line[-30:]):
            signed += [(number, signature)] if (signature := _signature_at(lines, number)) else []
    named = [signature for _, signature in signed if signature.issuers]
    # Many names, each above a date, are the cells of a table.
    if 0 < len(named) <= 3:
        return named[0]
    return next((one for number, one in reversed(signed) if number >= len(lines) - _TAIL_LINES), Signature())


def _signature_at(lines: Sequence[str], number: int) -> Signature | None:
    written = _CLOSING_WORDS.sub("", lines[number])
    line = folded(written).removesuffix("。")
    is_labelled = line.startswith("日期:")
    line = line.removeprefix("日期:")
    found = _DATE_LINE.fullmatch(line)
    if found is None or (day := first_day(line[found.end(1) :])) is None:
        return None
    issuers = names_in(re.split(r"[\d二][\d〇○零OoΟ]", written)[0]) if found[1] else ()
    if found[1] and not issuers:
        return Signature((), day) if _SIGNER.fullmatch(found[1]) else None
    for above in reversed(_rejoined(lines[max(0, number - MAX_ISSUERS) : number])):
        if not issuers and (_ASIDE.fullmatch(folded(above)) or _SIGNER.fullmatch(folded(above))):
            continue
        names = names_in(_CLOSING_WORDS.sub("", above))
        if not names and not issuers and _UNIT_OF_BODY.fullmatch(above) and not _NOT_BODY.search(above):
            names = (above,)
        if not names:
            if not issuers and folded(above).endswith((":", "时间", "日期")):
                return None
            # Names under 名单如下： are the list, and only the last of them signs.
            issuers = issuers[-1:] if above.endswith(("如下：", "如下:", "名单：")) else issuers
            break
        issuers = names + issuers
    if is_labelled and not issuers:
        return None
    return Signature(tuple(dict.fromkeys(issuers))[:MAX_ISSUERS], day)


def _rejoined(lines: Sequence[str]) -> list[str]:
    """A long name may be broken over two lines: 河湾市人力资源和 / 社会保障局."""
    whole: list[str] = []
    for line in lines:
        runs_on = whole and (whole[-1].endswith(("和", "与")) or line in ("办公室", "办公厅", "秘书处"))
        if runs_on and names_in(whole[-1] + line):
            whole[-1] += line
        else:
            whole.append(line)
    return whole


def undated_signature(lines: Sequence[str]) -> tuple[str, ...]:
    """The last line, but for asides and half a date. The last of a list of bodies is no signature."""
    tail = list(lines[-_TAIL_LINES:])
    while tail and (_ASIDE.fullmatch(folded(tail[-1])) or _PART_OF_DATE.fullmatch(folded(tail[-1]))):
        tail.pop()
    if len(tail) < 2 or len(tail[-1]) >= 60 or "\t" in tail[-1]:
        return ()
    is_list = tail[-2].endswith(("：", ":")) or (len(tail) > 2 and names_in(tail[-2]) and names_in(tail[-3]))
    return () if is_list else names_in(tail[-1])


def day_of_adoption(lines: Sequence[str]) -> date | None:
    """A law or decree is dated under its title: (2007年6月29日…会议通过)."""
    plain = (folded(line) for line in lines if line.startswith(("(", "（")) and len(line) < 300)
    return next((first_day(line) for line in plain if _ADOPTED.fullmatch(line)), None)
