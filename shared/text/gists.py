"""A gist: two or three whole sentences from the text itself."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from shared.text.normalising import HAN, has_han

ROOM = 320
"""In half-width characters, as all lengths here are."""

_MOST_SENTENCES, _MOST_TRIED = 3, 6
_SHORTEST = 20
_AFTER_DUE = 100
_LIKE_THE_TITLE = 0.85
_NEWS_CHARACTERS = 1_500
_NOTICE_CHARACTERS = 12_000
_LAST_ARTICLES_CHARACTERS = 600
_LONGEST_WHOLE = 2
"""Times the room. One whole sentence that runs over reads better than one that is cut."""

_CLOSING = "”’\"'）)」』"
_END = re.compile(f"[。！？]+[{_CLOSING}]*|[.!?]+[{_CLOSING}]*(?= +[\"“‘'`(]*[A-Z0-9{HAN}]|$)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Gen|Gov|Sen|Rep|Lt|Col|Sgt|St|Mt|Jr|Inc|Corp|Co|Ltd|No|vs|[A-Za-z]"
    r"|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)|^\d+)$"
)
_LEAD_IN = re.compile(
    r"^(?:[（(]?[一二三四五六七八九十]{1,3}[）)、]|[（(]\d{1,2}[）)]|\d{1,2}(?:、|[.．](?!\d))|第[一二三四五六七八九十百零]{1,6}条"
    r"|[^，。]{2,24}?(?:日电|日讯|[报网社]讯|日消息)[\s，,：:]*(?:[（(][^）)]{0,40}[）)])?|【[^】]{0,30}】"
    r"|\[[^\]]{0,30}\]|[*•●■◆▲△|]"
    r"|[A-Z][A-Za-z ,.\d]{2,40}\([A-Za-z ]{2,20}\) ?[-–—]+|[A-Z]{3}[A-Z ,.]{0,30} ?[-–—:]+ )\s*"
)
_NOT_THE_MATTER = re.compile(
    r"^(?:原标题|来源|作者|编辑|责任编辑|记者|摄影|资料图|图[为/：片]|点击|扫码|欢迎|附件|联系[人电方]|电子邮箱|特此|本文|免责|版权|抄送)"
    r"|摄[。）)]?$|未经.{0,8}(?:授权|许可)|ICP备|^各[^。]{0,120}[：:]$"
    r"|(?i:^(?:dear|by|photo|image|click|subscribe|sign up|follow us|read more|copyright|posted|updated|video)\b"
    r"|all rights reserved|getty images|your browser|©)"
    r"|REUTERS/|\b(?:is|are) (?:seen|pictured)\b|, [A-Z][a-z]+ [A-Z][a-z]+\.? \d\d?, \d{4}\.$"
)
_ASIDE = re.compile(r"[（(](?:[^（()）]{0,12}(?:https?://|www\.)[^（()）]*|(?:详?见)?附[件表][\d、，,和 ]*)[）)]")
_FILE_NAME = re.compile(r"\.(?:docx?|xlsx?|pptx?|pdf|wps|et|ofd|zip|rar|7z)\b", re.IGNORECASE)
_OPENS_A_LIST = re.compile(r"；$|(?:下列|以下|包括|之一).{0,30}[：:]$")
_BEGINS_MIDWAY = re.compile(r"[a-z]+\b")
_ANNOUNCES = re.compile(r"(?:，(?:根据|按照|结合)[^，]*)?[，,]\s*(?:现|特)?[^，,。]{0,40}(?:如下|以下事项)[：:。]?$")
_LEANS_BACK = re.compile(
    r"[“\"‘`]|[但而这他她该]|对此|此外|其[中他余]|另外|因此|同时|然而|不过|之前|随后|上述|报道还?称"
    r"|(?:But|And|He|She|It|They|That|This|These|His|Her|Their|However|Meanwhile)\b"
)
_CLAUSE_END = re.compile(r"[，；、：]|[,;:]?\s")
_NOT_A_LETTER = re.compile(r"[\W_]+")

# A notice opens with its reasons and authorities, and is a whole sentence without them.
_AIM = (
    "为|根据|按照|依据|依照|结合|进一步|切实|促进|推[进动]|提[高升]|加[强快]|规范|维护|优化|强化|深入|确保"
    "|丰富|引导|保障|完善|增强|营造|激发|发挥|贯彻|落实"
)
_CLAUSE = "(?:[（(][^（()）]*[）)]|[^，])*+"  # A comma in brackets ends none.
_PREAMBLE = re.compile(f"^(?=为|根据|按照|依[据照])(?:(?:{_AIM}){_CLAUSE}(?:，|$))++(?![并且和及或])")
# What is left of "经…研究，现通知如下：" or "为…，制定本办法。" says nothing.
_ONLY_FORM = re.compile(
    r"(?:[现已业]?经[^，。]{0,40}(?:研究|同意|批准|审[议定核]|决定|通过)[，。]|[现特]?制[定订]本[^，。]{2,6}。)+"
)
_DAY = r"\d{1,2}\s*月\s*\d{1,2}\s*日"
_HAS_DAY = re.compile(_DAY)
_DUE = re.compile(
    rf"(?:{_DAY}|月底)[^，。；]{{0,16}}(?:前|止)|(?:截止|截至|不晚于|最迟)[^。；]{{0,20}}{_DAY}"
    rf"|(?:报名|申报|申请|受理|公示|提交|征集|反馈)[^。；]{{0,30}}[至到—~～-][^。；]{{0,8}}\d\s*日"
    rf"|{_DAY}[^，。；]{{0,12}}[至到—~～-][^，。；]{{0,8}}\d\s*日(?=[^。；]{{0,40}}(?:登录|填报|报名|申[请报]|提交|办理|缴))"
    r"|(?i:\b(?:deadline|no later than|due (?:by|on))\b)"
)
_RECURS = re.compile(r"每[年月季]")
_WHEN = re.compile(
    rf"^[^，。]{{0,8}}时间[：:][^。]{{0,8}}{_DAY}|起(?:正式)?(?:施行|执行|实施|生效)|(?i:\btakes? effect\b)"
)
_DUTY = re.compile(r"(?<![申邀聘提报])请|须|应[当于在]|务必|不得|(?i:\b(?:must|shall)\b)")
_DEED = re.compile(r"报送|提交|申报|报名|(?i:\b(?:submit|apply)\b)")
_CITED = re.compile(r"《[^《》]*》")
_WHO = re.compile(r"各[^，。]{0,8}(?:单位|部门|学院|高校|县|区|市|局)|申[请报]人|考生|企业|对象")
_DECIDES = re.compile(r"决定|现将|现就|拟|开展|启动|举办|组织(?![：:；。、])|制定|施行|印发|适用")
_COURTESY = re.compile(r"[遵贯][照彻].{0,4}(?:执行|落实)。|请.{0,20}(?:反映|联系|咨询)。")


def width(text: str) -> int:
    """A Chinese character counts two."""
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def sentences(title: str, text: str) -> list[str]:
    """Those that can stand in a gist, without datelines and numbering."""
    return list(_sentences(title, text))


def _sentences(title: str, text: str) -> Iterator[str]:
    headline, found = _letters(title), set[str]()
    for above, line in pairwise(["", *map(str.strip, text.split("\n"))]):
        # An item of a list makes no sense without the list's opening.
        if _OPENS_A_LIST.search(above[-40:]) and _LEAD_IN.match(line) and not _DUE.search(line):
            continue
        for piece in _pieces(line):
            sentence = " ".join(_ASIDE.sub("", _LEAD_IN.sub("", _LEAD_IN.sub("", piece))).split())
            letters = _letters(sentence)
            repeats = letters in headline or (headline and headline in letters and len(letters) < len(headline) + 6)
            is_whole = width(sentence) >= _SHORTEST and not _BEGINS_MIDWAY.match(sentence)
            if is_whole and not repeats and sentence not in found and not _NOT_THE_MATTER.search(sentence):
                found.add(sentence)
                yield sentence


def news_gist(title: str, text: str, agreed: Callable[[str], float] | None = None, room: int = ROOM) -> str:
    """The opening. With `agreed`, which says from 0 to 1 how far other reports bear a sentence out, what they share."""
    found, scores, faultless = list[str](), list[float](), 0
    for place, one in enumerate(_sentences(title, _opening(text, _NEWS_CHARACTERS))):
        fault = 0.3 * bool(_LEANS_BACK.match(one)) + 0.5 * one.endswith(("?", "？"))
        found.append(one)
        scores.append(1 / (1 + place / 3) - fault)
        faultless += not fault and width(one) <= _LONGEST_WHOLE * room
        # No later sentence could then be among those that are tried.
        if faultless == _MOST_TRIED and not agreed:
            break
    if agreed:
        scores = [score + 4 * agreed(one) for score, one in zip(scores, found, strict=True)]
    order = sorted(range(len(found)), key=lambda place: (width(found[place]) > _LONGEST_WHOLE * room, -scores[place]))
    return _fitted(found, order, room) or _start(title, text, room)


def notice_gist(title: str, text: str, room: int = ROOM) -> str:
    """Who must do what by when, then what the notice is for."""
    # A long regulation says in its last article when it takes effect.
    ending = text[_NOTICE_CHARACTERS:][-_LAST_ARTICLES_CHARACTERS:].partition("\n")[2]
    whole = sentences(title, f"{_opening(text, _NOTICE_CHARACTERS)}\n{ending}")
    bare = (
        one if _DUE.search(one) and not _DUE.search(cut) else cut for one in whole for cut in [_PREAMBLE.sub("", one)]
    )
    found = [one for one in bare if width(one) >= _SHORTEST and not _ONLY_FORM.fullmatch(one)] or whole
    places, worth = range(len(found)), [_urgency(one, room) for one in found]
    purpose = next((place for place in places[:4] if _DECIDES.search(_CITED.sub("", found[place]))), 0)
    duties = [place for place in sorted(places, key=lambda place: place / 100 - worth[place]) if worth[place] >= 2][:2]
    first = duties[:1] if duties and _DUE.search(found[duties[0]]) else []
    chief = dict.fromkeys([*first, purpose, *duties] if found else [])
    order = chief if len(chief) > 1 else dict.fromkeys([*chief, *places[:2]])
    return _fitted(found, order, room) or _start(title, text, room)


def deadline_gist(title: str, text: str, quoted: str, room: int = ROOM) -> str:
    """For one deadline of a notice. Its `quoted` words may be cut, or begin with the line above them."""
    letters = _letters(quoted)
    own = (
        one
        for one in sentences(title, _opening(text, _NOTICE_CHARACTERS))
        if _DUE.search(one) and (_letters(one) in letters or letters in _letters(one))
    )
    return notice_gist(title, next(own, quoted), room) or notice_gist(title, text, room)


def _urgency(sentence: str, room: int) -> int:
    """From 2 up, it says when, or who must act."""
    own = _CITED.sub("", sentence)
    asks = bool(_DUTY.search(own)) + bool(_WHO.search(own)) - 2 * bool(_COURTESY.search(own))
    if _DUE.search(sentence) and not _RECURS.search(sentence):
        return 6 + asks + bool(_DEED.search(own)) - (width(sentence) > room * 0.7)
    return 4 if _WHEN.search(own) else asks + bool(_DUE.search(own))


def shortened(text: str, room: int) -> str:
    """Cut after a clause or a word, with a mark."""
    if width(text) <= room:
        return text
    start = text[: room // 2 if has_han(text[:room]) else room]
    ends = [found.start() for found in _CLAUSE_END.finditer(start) if found.start() > len(start) // 3]
    if not ends and has_han(start):
        import rjieba

        ends = [len(start) - len(rjieba.cut(start)[-1]) or len(start)]
    return start[: ends[-1] if ends else None] + "…"


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()


def _opening(text: str, characters: int) -> str:
    """A sentence that this cuts has no end, and so is passed over."""
    return text if len(text) <= characters else text[:characters] + "…"


def _pieces(line: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(line):
        before = line[start : end.start()]
        is_quoting = before.count("“") > before.count("”") + end[0].count("”") and "”" in line[end.end() :]
        if not is_quoting and not (end[0] == "." and _ABBREVIATION.search(before[-6:].lstrip())):
            yield _without_announcement(line[start : end.end()].strip())
            start = end.end()
    rest = line[start:].strip()
    # Notices end a sentence with a colon, or with nothing: 报名时间：3月1日至5日
    if _ANNOUNCES.search(rest):
        yield _without_announcement(rest)
    elif _HAS_DAY.search(rest) and _DUE.search(rest) and not rest.endswith("…"):
        yield rest.rstrip("；;，,：:") + "。"


def _without_announcement(sentence: str) -> str:
    return "" if sentence.startswith("现") and "如下" in sentence[-4:] else _ANNOUNCES.sub("。", sentence)


def _fitted(found: list[str], order: Iterable[int], room: int) -> str:
    """The first of `order` whatever its length, and those of the next few that fit, in the text's order."""
    chosen: dict[int, str] = {}
    for place in list(order)[:_MOST_TRIED]:
        used = sum(map(width, chosen.values()))
        if not chosen:
            chosen[place] = _with_deadline(found[place], room * _LONGEST_WHOLE)
        elif _LEANS_BACK.match(found[place]) and place - 1 not in chosen:
            continue
        elif used + width(found[place]) <= (room * 5 // 4 if len(chosen) == 1 else room):
            chosen[place] = found[place]
        if len(chosen) == _MOST_SENTENCES:
            break
    return "".join(one if has_han(one) else one + " " for _, one in sorted(chosen.items())).strip()


def _with_deadline(sentence: str, room: int) -> str:
    """Shortened, but never by its deadline, however long the clause that holds it."""
    end = due.end() if (due := _DUE.search(sentence)) else 0
    cut = shortened(sentence, max(room, 2 * end + _AFTER_DUE if due else 0))
    return cut if cut.startswith(sentence[:end]) else sentence[:end] + shortened(sentence[end:], 2 * _AFTER_DUE)


def _start(title: str, text: str, room: int) -> str:
    """For a text with no sentence in it, such as a table or a snippet."""
    headline = _letters(title)
    lines = (line.strip() for line in text[: 4 * room].split("\n"))
    kept = (
        line
        for line in lines
        if not (_NOT_THE_MATTER.search(line) or _FILE_NAME.search(line) or _is_title(_letters(line), headline))
    )
    return shortened(" ".join(kept).strip(), room)


def _is_title(letters: str, headline: str) -> bool:
    matcher = SequenceMatcher(None, letters, headline)
    return letters in headline or (matcher.real_quick_ratio() >= _LIKE_THE_TITLE and matcher.ratio() >= _LIKE_THE_TITLE)
