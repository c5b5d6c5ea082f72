"""When a notice takes effect, and when it lapses."""

import re
from datetime import date, timedelta

from shared.notices.english_deadlines import day_at
from shared.notices.spelling import COUNT, folded, mentions, months_after
from shared.notices.values import Occasion
from shared.text.dates import arabic_number

_CUE = re.compile("施行|[实實]施|[执執]行|生效|[试試]行|有效期|失效|[废廢]止")
_IN_FORCE = re.compile("起?(?:开始|正式)?(?:施行|实施|执行|生效|试行)")
_ON_ISSUE = re.compile(
    "(?:自|从|于)(?:(?:(发布|公布|颁布)|印发|下发|发文|签发)之?日|即日)起?"
    f"(?:满?({COUNT})[日天](?:[之以]?后起?|起))?(?:开始|正式)?(?:施行|实施|执行|生效|试行)"
)
_ENDS = re.compile("(起)?(?:止|后)?,?(?:自动|自行)?(?:失效|废止)(?!的)")
_ANOTHER = re.compile("[原旧《]|号\\)|同时|此前")
_BEGINS = re.compile("(?:施行|实施|生效)(?:日期|时间)[为是:]$")
_ITSELF = re.compile(
    "[本此该](?:实施|暂行|管理)?(?:通知|办法|规定|条例|细则|意见|公告|通告|决定|方案|规则|法|措施|政策|文件|指引|规程|标准)"
)
_UNTIL = re.compile("(?:有效期限?|执行期限?|执行|施行|试行)(?:截止)?[至到为自:]{1,2}$")
_TERM = re.compile(rf"(?:有效期|[试暂]行期?)限?[为:]?({COUNT})(年|个月)")
_ENGLISH = re.compile(
    r"\b[Tt]his \w+(?: \w+)? (?:is |becomes |will |shall )?(?:(?P<begins>effective|takes? effect|comes? into "
    r"(?:force|effect))|expires?|ceases? to have effect)(?: on| from| as of)? "
)


def read_validity(text: str, occasion: Occasion) -> tuple[date | None, date | None]:
    """The first and the last day in force."""
    effective = lapses = None
    term, about_itself, done = None, False, 0
    for cue in _CUE.finditer(text):
        if cue.start() < done:
            continue
        before = re.split("[。\n]", text[max(0, cue.start() - 120) : cue.start()])[-1]
        after = re.split("[。\n]", text[cue.start() : cue.start() + 120])[0]
        done = cue.start() + len(after)
        if "日" not in before + after and "期" not in after:
            continue
        sentence = folded(before + after)
        itself = bool(_ITSELF.search(sentence))
        begins, ends = _days(sentence, occasion)
        # A preamble may say when some other law came in. The notice's own clause says 本办法, and stands last.
        if begins and (itself or not about_itself):
            effective, about_itself = begins, itself
        if itself or begins or sentence.startswith("有效期"):
            lapses, term = ends or lapses, _TERM.search(sentence) or term
    if lapses is None and effective and term and (months := arabic_number(term[1]) * (12 if term[2] == "年" else 1)):
        lapses = months_after(effective, months) - timedelta(days=1)
    for found in _ENGLISH.finditer(text) if "his " in text else ():
        day = day_at(text, found.end())
        effective, lapses = (effective or day, lapses) if found["begins"] else (effective, lapses or day)
    return effective, lapses


def _days(sentence: str, occasion: Occasion) -> tuple[date | None, date | None]:
    begins = ends = None
    for mention in mentions(sentence, occasion.day):
        before, in_force = sentence[: mention.start], _IN_FORCE.match(sentence, mention.end)
        if _UNTIL.search(before) or (in_force and mention.is_range):
            ends = mention.day
            if mention.is_range:
                begins = mention.first
        elif _BEGINS.search(before) or (
            in_force and not sentence.startswith("的", in_force.end()) and not before.endswith("已于")
        ):
            begins = mention.day
        elif mention.day and (ending := _ENDS.match(sentence, mention.end)) and not _ANOTHER.search(before):
            ends = mention.day - timedelta(days=bool(ending[1]))
    if begins is None and (found := _ON_ISSUE.search(sentence)):
        # The day on which a page was posted says nothing of when the notice was signed.
        begins = occasion.day if found[1] else occasion.written
        if begins and found[2]:
            begins += timedelta(days=arabic_number(found[2]))
    return begins, ends
