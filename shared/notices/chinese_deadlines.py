"""Which days in a Chinese sentence are last days to act."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from shared.notices.periods import period_end
from shared.notices.spelling import COUNT, Mention, folded, mentions
from shared.notices.values import Due, Occasion
from shared.text.dates import arabic_number

_ACTS = (
    "报名|申报|申请|报送|上报|填报|提交|递交|送交|送达|寄送|邮寄|发送|上传|反馈|回复|回执|征求|征集|征稿|投稿|意见|异议|举报|反映"
    "|公示|公告期|受理|办理|接收|缴费|缴纳|交费|缴款|交纳|获取|领取|发售|下载|购买|投标|报价|响应|竞价|确认|登记|注册|选课"
    "|推荐|投票|打印|预约|补正|年检|年审|认证|登录|填写|签约|申领|兑换|招募|应聘|参保|汇算"
    "|征文|自查|整改|资格[初复审][审查核]|系统|通道"
    "|[交报发寄送][至到给]|[上补]交|[退补改]选|评教|审核|报到|[征补]缴|缴存|挂牌|申诉|申辩|质疑|签到|核对|录入|备案"
)
_HAPPENINGS = (
    "会议|活动|考试|笔试|面试|培训|展览|展出|展期|比赛|决赛|演出|举办|举行|召开|放假|假期|休市|施工|封闭|管制|停[水电气运]"
    "|维护|检修|有效期|实施|施行|执行|工期|服务期|合同|任期|租期|统计|期间发生|调研|访问|检查|巡察|巡视|参加|出生|开标|评审"
    "|暂停[^,]{0,20}|发表|立项|毕业|年龄|周岁|工龄|年限|计算|数据|业绩|成果"
)
_ASIDE = re.compile(r"\([^()\d]{1,30}\)")
_SUBJECT = re.compile(f"(?P<act>{_ACTS})|{_HAPPENINGS}")
_MEASURED = re.compile("年龄|周岁|工龄|年限|计算|统计|数据|累计|有效期|资历|任职时间")
_ASKS = re.compile("请|须|应(?![届急用])|需|务必|要求|限|可[于在]|要[于在]")
_BEFORE = re.compile(r"\)?(?:[之以]前|前(?![往后来夕沿期]))")
_WITHIN = re.compile("[之以]?内")
_HOPED = re.compile("力争|争取|计划[于在]|每[年月季周]|[去上]年")
_NOT_ASKED = re.compile("(?:预[计期]|有望|已经?|曾)[^,]{0,6}$")
# 9月15日前将盖章的表格报我局 has a 的 too, but a condition neither begins as an order does nor names a step to take.
_ORDER = re.compile(
    f"[将把向]|.{{0,30}}方[可能]|[^,的已]{{0,4}}(?!注册|登记|认证|参保|备案|购买|受理|签约|办理|系统)(?:{_ACTS})(?!的)"
)
_CONDITION = re.compile(
    r"(?:\([^()]*\))?(?:出生|已|[^,未]{1,20}的(?:,|$|[^,]{0,6}(?:,|$|适用|按原|不再|不需))"
    r"|(?:注册|成立|设立|取得|毕业|购买|建成|参加工作)的)"
)
_CLOSING = re.compile(
    r"(?:截[止至稿](?:[\u4e00-\u9fff]{0,6}(?:时间|日期)|日|期限?)|最[后迟晚](?:期限|时间|日期)|[结终][束止](?:时间|日期)"
    r"|(?:完成|办结|整改|报送)时限|(?i:ddl|deadline))"
    r"(?:[、和及与][^,:]{1,12}|\([^()]*\))?[^,\d]{0,8}$"
)
_AT_LATEST = re.compile("(?:不得?(?:[迟晚]于|超过)|(?<![期时])限期?[至到]|最[迟晚][^,]{0,4})$")
_UP_TO = re.compile("截[止至][到于至]?[:为]?$")
_UNTIL = re.compile(r"(?:[至到]|(?:即日|之日)起?[-~]{1,2}|(?:延期|延长|顺延|推迟|调整|变更|更正|改)[为到至]:?)$")
_ENDS = re.compile(r"\)?(?:为?止|截[止至稿]|结束|关闭)")
_CALLED_LAST = re.compile(
    rf"\)?(?:[为是][^,]{{0,8}}(?:截止(?:日|时间)|最后期限|(?:{_ACTS})的?最后一[天日])|,?(?:网上)?(?:{_ACTS}){{1,2}}将?(?:正式|自动)?(?:截止|关闭)(?![后前时]))"
)
_SHUT_FROM = re.compile("起,?[^,]{0,8}(?:不再|停止)(?:受理|接[收受])")
_TOO_LATE = re.compile(r"[之以]?后\)?,?[^,]{0,8}不[再予](?:受理|接[收受]|办理)")
_REPORTS = re.compile("[报交送](?![告道流])")
_BEFORE_VERB = re.compile(r"^(?:期间)?(?:,每[日天][^,]*\d[^,]*(?=,下午))?,?")
_BEGINS = re.compile("起|开始|[之以]?后|以来|开[通放启]")
_ACT_LABEL = re.compile(
    f"(?:{_ACTS})(?<!公示)(?<!意见)(?<!注册)(?<!登记)(?<!审核)(?<!备案)(?<!挂牌)(?:时间|期限|(?<=报名|提交|报送|缴费)日期)[:为是]{{0,2}}$"
)
_REPLACED = re.compile(r"原(?![则件因])[^,现]{0,24}$|[由从]$")
_REPLACING = re.compile("延[期长迟]|顺延|推迟|提前|调整|变更|更正|改为")

_LENGTH = rf"(?P<count>{COUNT}|半(?=个月))个?(?P<unit>工作日|自然日|日历[日天]|日|天|周|星期|(?<=个)月|(?<!\d\d)年)"
_FROM_ISSUE = re.compile(
    r"(?:(?:(?P<this>本[\u4e00-\u9fff]{1,4}?)|[自从于在]|^|[,:]|(?<![\u4e00-\u9fff])(?:公告|通知|公示|通告)"
    r"|[自从于在](?:公告|通知|公示|通告))"
    r"(?P<deed>发布|公布|印发|发出|下发|发文|公示|公告|刊登|登报|见报)(?:之日|之?次日|日)?(?:起|后)"
    r"|即日起|如有异议,[请可应][于在]|[接收]到本(?:通知|公告|函)(?:之日起|后))"
    rf"的?,?{_LENGTH}(?P<within>[之以]?内)?"
)
_FROM_DAY = re.compile(rf"(?P<edge>起|后)的?{_LENGTH}[之以]?内")
_OPEN_FOR = re.compile(rf"(?:公示|征求意见|征集|异议|报名)(?:期限?|时间|(?<=公示)(?!\d+月))[:为是共]{{0,2}}{_LENGTH}")
_BARRED = re.compile(",?(?:不[得再予]|禁止|暂停)")
_OPENS = re.compile("公示|公告|通告|征[求集]|报名")
_STANDING_RULES = re.compile(r"(?:条例|办法|规定|细则|规程|规则|法|章程|制度|指南)》?(?:\([^()]*\))?(?:的通知)?$")


def dues(sentence: str, heading: str, occasion: Occasion) -> Iterator[Due]:
    """`heading` is the short line or the column's name that the sentence stands under."""
    text = _ASIDE.sub(lambda aside: aside[0].replace(",", " "), folded(sentence))
    found = mentions(text, occasion.day, occasion.year)
    start, any_due = 0, False
    for mention in found:
        before = text[max(0, mention.start - 120) : mention.start]
        lead = text[max(start, mention.start - 120) : mention.start]
        if not start and len(lead) < 12 and not _SUBJECT.search(lead):
            before = lead = folded(heading) + lead.lstrip("0123456789.、()")
        after = text[mention.end : mention.end + 80]
        certain = _judged(mention, before, lead.rpartition(",")[2], after)
        start = mention.end
        if mention.day is None or (mention.is_loose and not _binds(mention, text, before, after, occasion)):
            continue
        if certain is not None:
            due = Due(mention.start, mention.day, mention.clock, certain=certain and not mention.is_loose)
        elif _SHUT_FROM.match(after) and not mention.clock:
            due = Due(mention.start, mention.day - timedelta(days=1))
        elif (period := _FROM_DAY.match(after)) and _is_act("", after.partition(",")[0], ""):
            eve = mention.day - timedelta(days=period["edge"] == "起")
            due = Due(mention.start, _last_day(eve, period), counted=True)
        else:
            continue
        any_due = True
        yield due
    if not any_due:
        yield from _counted(text, folded(heading), occasion, found)


def _binds(mention: Mention, text: str, before: str, after: str, occasion: Occasion) -> bool:
    """Whether 年底前 and the like ask something of somebody, and are neither a hope nor a rule for every year."""
    if _is_rule(occasion) and not text[mention.start : mention.start + 4].isdecimal():
        return False
    clause, rest = before.rpartition(",")[2], after.partition(",")[0]
    if _HOPED.search(clause) or _UP_TO.search(clause):
        return False
    if _ASKS.search(clause) or _CLOSING.search(clause):
        return True
    # 9月上旬至10月上旬 is a stage in a plan.
    return occasion.is_official and not mention.is_range and _is_act(clause, rest, "")


def _is_rule(occasion: Occasion) -> bool:
    return bool(_STANDING_RULES.search(occasion.title)) and "征求" not in occasion.title


def _last_day(start: date, period: re.Match[str]) -> date:
    if period["count"] == "半":
        return period_end(start, 15, "日")
    return period_end(start, arabic_number(period["count"]), period["unit"])


def _judged(mention: Mention, before: str, clause: str, after: str) -> bool | None:
    """None if it is no deadline, and otherwise whether its wording is certain."""
    if _REPLACED.search(clause) and _REPLACING.search(after):
        return None
    asks, rest = bool(_ASKS.search(clause)), _BEFORE_VERB.sub("", after).partition(",")[0]
    if closing := _CLOSING.search(clause):
        subject = clause[: closing.start()]
        if _MEASURED.search(subject[-12:]) or (closing[0][0] in "结终" and not _is_act(subject, "", "")):
            return None
        return True
    if marker := _BEFORE.match(after):
        is_condition = _CONDITION.match(after, marker.end()) and not asks and not _ORDER.match(after, marker.end())
        if is_condition or _NOT_ASKED.search(clause) or after.startswith("出生", marker.end()):
            return None
        return asks
    if mention.is_loose and asks and _WITHIN.match(after):
        return False
    if _AT_LATEST.search(clause) or _TOO_LATE.match(after) or _CALLED_LAST.match(after):
        return True
    if _UP_TO.search(clause):
        if _MEASURED.search(before[-20:] + after[:20]):
            return None
        return False if _is_act(clause, "", before) or after in ("", "。", ";") else None
    if mention.is_range or _UNTIL.search(clause) or _ENDS.match(after):
        closes = after.startswith(("截止", "截稿")) or ("截止" in before and _REPLACING.search(clause))
        return bool(asks or "时间" in clause or "公示期" in clause) if closes or _is_act(clause, rest, before) else None
    if _BEGINS.match(after):
        return None
    asked_on = (
        (asks or clause.startswith("各"))
        and clause.endswith(("于", "在"))
        and (_REPORTS.match(rest) or _is_act("", rest, ""))
    )
    return False if asked_on or _ACT_LABEL.search(clause) else None


def _is_act(clause: str, rest: str, before: str) -> bool:
    """Whether the days are for doing something, and not those of an event. The nearest word that tells decides."""
    near, following, far = (list(_SUBJECT.finditer(text)) for text in (clause, rest, before))
    if clause.endswith(("于", "在", "自", "从")) and following:
        return bool(following[0]["act"])
    words = near or following or far
    return bool(words and words[-1]["act"])


def _counted(text: str, heading: str, occasion: Occasion, days: list[Mention]) -> Iterator[Due]:
    # A regulation's "公示期为20日" is a rule for others' notices, and runs from no day in particular.
    is_rule = _is_rule(occasion)
    if found := _FROM_ISSUE.search(text):
        rest = text[found.end() :]
        is_period = found["within"] or (not rest.startswith("后") and _is_act(heading + text[: found.end()], rest, ""))
        if _BARRED.match(rest) or not is_period or ((is_rule or not occasion.is_official) and not found["this"]):
            return
    elif is_rule or not _OPENS.search(occasion.title) or not (found := _OPEN_FOR.search(heading + text)):
        return
    elif days := [day for day in days if not day.is_loose]:
        # 公示期5天，自9月4日起: a first day that is named is counted.
        if (first := days[0].day) and text.startswith(("起", "开始"), days[0].end):
            yield Due(found.start(), _last_day(first - timedelta(days=1), found), counted=True)
        return
    from_writing = found.groupdict().get("deed") in ("印发", "发文", "下发")
    if start := occasion.day if from_writing else occasion.published or occasion.written:
        yield Due(found.start(), _last_day(start, found), counted=True)
