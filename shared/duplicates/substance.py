"""Whether the sentences that only one of two texts has make it another document.

A news story is reprinted with sentences left out, and stays the story. A notice is not: each of its sentences binds.
"""

import re

from shared.duplicates.fingerprints.credits import is_credit

_OPENING_CHARACTERS = 300
_FEW_SENTENCES = 2

_KINDS = "通知|公告|通告|公示|通报|批复|决定|意见|办法|规定|条例|细则|方案|启事|须知|简章|指南|声明|函|令"
_OTHER_KINDS = "决议|指引|规则|规程|章程|征稿|征集|招聘|名单|目录|清单|责任状|(?<![发代])表"
_NOTICE_TITLE = re.compile(
    rf"(?:{_KINDS}|{_OTHER_KINDS})书?\W*(?:\([^()]*\)\W*)?(?:[_|-].*)?$(?<!》)"
    r"|^\W*(?:紧急|重要)?(?:通知|公告|通告|公示)\W"
    r"|\b(?:notice|circular|announcement|call for (?:proposals|applications|papers))\b",
    re.IGNORECASE,
)
_NOTICE_BODY = re.compile(
    rf"本(?:{_KINDS})|特此(?:通|公|函|声|批)|(?:通知|公告|通告|公示|批复|函告)如下|现予以?(?:公|发布|印发)|现印发给"
    r"|(?:^|[。\n])请(?:各|相关|有关|广大|符合)|(?:报名|申报|投稿|截止)(?:时间|日期|方式|条件|要求)[:\n]"
)
_ENGLISH_NOTICE_BODY = re.compile(r"\b(?:hereby|[Tt]his (?:notice|circular))\b")
_ADDRESSEES = re.compile(r"^(?:各|全体|尊敬的)[^。\n]*:$", re.MULTILINE)

# What changes, limits or times a matter, in a text of any kind.
_OPERATIVE = re.compile(
    r"改在|改[为至到于期]|(?:调整|变更|延长|提前|顺延)[为至到]|延期|推迟|不适用|不包[括含]|除外|仅限|只限|仅适用|不予|不再(?:受理|接受|举)"
    r"|不得(?!不)|严禁|谢绝|务必|须(?:于|在|携|持|凭|提)|逾期|截止(?:时间|日期)|为准|废止|另行通知|(?:时间|地点|电话):"
    r"|\b(?:(?:moved|relocated|changed|brought forward|extended) (?:to|until)|(?:does|do|will|shall) not apply"
    r"|not (?:be )?(?:eligible|accepted|permitted|allowed)|(?:applies|apply|open) only|only (?:applies|open)"
    r"|(?:is|are) (?:excluded|exempt)|must (?:be (?:submitted|received)|bring|register|apply)|deadline is|venue)\b",
    re.IGNORECASE,
)
# What a copy of a notice gains or loses on its way from site to site.
_OF_THE_SITE = re.compile(
    r"转载|版权|侵权|本网|本站|小编|公众号|客户端|当前页|本页|浏览器|分辨率|字号|字体|网站(?:标识码|地图|声明)|公网安备|技术支持:"
    r"|(?:分享|转发)(?:给|到|至)|告诉身边|点赞|阅读原文|原标题|^\W*(?:扫一扫|政策解读|相关(?:解读|文件|稿件)|信息来源|浏览次数)"
    r"|\b(?:cookies?|newsletter|this (?:page|site|website)|back to top|share this)\b",
    re.IGNORECASE,
)
_OF_THE_MATTER = re.compile("报名|申报|申请|提交|办理|查询|预约|缴|材料|名单|结果|成绩|表格|附件")
_FORMULA = re.compile(r"\W*(?:特此\w{2,4}|此复|此件公开发布|详情如下|全文如下|一起来看\w{0,2})\W*")
_DATE = r"[\d〇零一二三四五六七八九十]{4}[年./-]\w{1,2}[月./-]\w{1,3}日?"
_SIGNATURE = re.compile(
    rf"(?!.*[请到至在由向须可将于或送找:。])"
    rf"(?:\w{{2,30}}(?:局|厅|委|会|政府|办公室|中心|公司|部|院|大学|学校|处))? *(?:{_DATE})?"
    r"|\w{1,12}[〔\[(]\d{4}[〕\])]\w{1,6}号"
)
_SENTENCE = re.compile(r".+?(?:[。!?！？]+[”’\"')）]*|\.[”’\"')]*(?= |$)|$)", re.MULTILINE)


def sentences(text: str) -> list[str]:
    """A line that has no full stop counts as one."""
    return [sentence.strip() for sentence in _SENTENCE.findall(text) if any(map(str.isalnum, sentence))]


def is_notice(title: str, text: str) -> bool:
    """Both are simplified."""
    body = _ENGLISH_NOTICE_BODY if text.isascii() else _NOTICE_BODY
    return bool(_NOTICE_TITLE.search(title) or body.search(text) or _ADDRESSEES.search(text, 0, _OPENING_CHARACTERS))


def has_substance(extra: str, *, of_notice: bool, at_edge: bool, titles: str = "") -> bool:
    """`extra` is what only one text has, and `at_edge` says that it begins or ends that text."""
    told = [sentence for sentence in sentences(extra) if not is_packaging(sentence, titles, at_edge=at_edge)]
    if of_notice:
        return bool(told)
    return len(told) <= _FEW_SENTENCES and any(map(_OPERATIVE.search, told))


def is_packaging(sentence: str, titles: str, *, at_edge: bool = True) -> bool:
    """A credit, a site's own line, a formula, a signature, or the headline said again."""
    if _FORMULA.fullmatch(sentence) or is_credit(sentence):
        return True
    if _OF_THE_SITE.search(sentence):
        return "字号" in sentence or not (_OPERATIVE.search(sentence) or _OF_THE_MATTER.search(sentence))
    return at_edge and (
        sentence in titles.splitlines() or (bool(_SIGNATURE.fullmatch(sentence)) and not _OPERATIVE.search(sentence))
    )
