"""Drops what a site puts around a text: source and editor lines, disclaimers, counters, appeals to share.

A dropped line can no longer tell two notices apart, so each kind is matched narrowly, and only at a text's edges.
"""

import re

_EDGE_LINES = 6
_LONGEST_CREDIT = 400

_LABELS = (
    "(?:文章|本文|稿件|信息|内容|新闻|资料|图片|图文)?(?:来源|出处)|稿源|转自|转载自?|摘自|供稿|供图|原文?标题|原题|原文(?:链接|地址)"
    "|(?:责任|值班|执行|本文|网站|网络|实习|视频|美术)?(?:编辑|主编)|责编|美编|编审|编译|校对|审校|审核|审发|签发|[初复终一二三][审校]"
    "|监制|统筹|策划|排版|制图|撰稿|撰文|作者|(?:本报|实习|见习)?记者|通讯员|摄影|文|图|图文|文字"
    "|(?:发布|发表|更新)(?:时间|日期|于)|字号|字体|关键[词字]|标签|分享到?|(?:浏览|阅读|点击|访问)(?:量|数|次数|人数)?"
    "|[上下]一[篇条页]|(?:相关|延伸|推荐)(?:阅读|新闻|链接|报道)|(?:免责|版权)声明|(?:新闻|爆料|报料)(?:热线|线索|邮箱)|投稿邮箱"
    "|via|editors?|authors?|reporters?|writers?|photos?|images?|tags?|topics?|keywords|filed under"
    "|original (?:title|headline)|related(?: \\w+)?|read (?:more|next|also)|see also|also read|more|disclaimer"
    "|published|posted|(?:last )?(?:updated|modified)|share(?: this)?(?: \\w+)?|views|comments"
)
_OPENING = re.compile(
    rf"""\W*(?:
        (?:{_LABELS})\s*[:|/丨\]】] (?!\s*[不未已]?(?:通过|合格|同意))
      | (?:sources?|credits?)\s*[:|/]\s*(?:(?-i:[A-Z])|\S+\.\w)
      | (?:责任编辑|责编|编辑|校对|审核|来源|(?:本报)?记者|通讯员|作者)\s[^。]{{1,40}}$
      | 本[文稿篇](?:章|内容)?(?:转载|转自|来源|来自|摘自|选自|原载|首发|原标题|仅代表|不构成|版权
                               |[系为由].{{0,20}}(?:原创|授权|发布|提供))
      | (?:(?:additional\ )?reporting|writing|editing|edited|written|compiled|translated|photos?|reported)\ by\b
      | (?-i:By\ [A-Z][\w.'’-]*(?:,?\ (?:[A-Z]|(?:and|de|van|von|staff)\b)|$))(?:[^.]|\.(?!$)){{0,70}}$
      | (?:first\ |last\ )?(?:published|posted|updated|modified)\b(?!.*\d.*:\ ).{{0,30}}\d.{{0,30}}(?<!\.)$
      | subscribe\ (?:to|for|now|today|here)\b | sign\ up\ (?:now|today|here|for\ (?:our|free))\b
      | follow\ (?:us|@|.{{1,40}}\ on\ (?:twitter|x|facebook|instagram)\b)
      | (?:click|tap)\ here | share\ (?:this|on)\b | (?:download|get)\ (?:our|the)\ .{{0,30}}\b(?:app|newsletter)\b
      | (?:this\ (?:article|story|post|report|piece)\ )?(?:was\ |is\ )?(?:originally|first)\ (?:published|appeared)\b
      | (?:republished|reprinted|reproduced|syndicated)\ (?:from|with|by|under)\b
      | the\ (?:views|opinions)\ expressed | copyright\ (?:\(c\)|\d|.{{1,40}}$) | \d+[\ -]min(?:ute)?s?\ read
      | (?:advertisement|sponsored|ends?|more|完|全文完|广告|返回.{{0,6}}|打印.{{0,12}}|关闭(?:窗口|本页)?)\W*$
      | .{{1,16}}(?:讯|[日社报网专]电|消息|报道)\W*$ (?<!。)
      | (?<=\()[^()\d]{{2,30}}\)\s*[-–—]+$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_ANYWHERE_CHINESE = re.compile(
    "版权(?:所有|归|均?属)|未经.{0,12}(?:授权|许可|允许).{0,12}(?:转载|复制|使用)|转载.{0,4}(?:注明|联系)|[如若][有涉].{0,4}侵权|侵删"
    "|不代表.{0,16}(?:观点|立场)|不构成.{0,6}投资建议|(?:扫码|扫描|扫一扫|长按|欢迎|敬请|点击).{0,16}(?:关注|订阅|阅读原文|分享|客户端|app)"
    '|关注.{0,16}(?:公众号|微博|微信)|下载.{0,12}(?:客户端|app)|更多.{0,8}(?:资讯|内容|新闻|精彩).{0,4}请|点个?["“]?(?:赞|在看)',
    re.IGNORECASE,
)
_ANYWHERE_OTHER = re.compile(
    r"©|all rights reserved|may not be (?:re)?(?:published|produced)"
    r"|contributed (?:to this (?:report|story|article)|reporting)"
    r"|our (?:\w+ ){0,2}newsletter|^[\d,.k]+ (?:views|comments|shares|reads)\b|\| ?(?:share|print|e-?mail|tweet)\b"
)
# Short lines, known by what they speak of: the newsroom, the page itself, or what the reader should do with it.
_NEWSROOM = re.compile(
    r"(?:编辑|记者|通讯员|责编|校对|监制|出品人|值班主任)[ :/|]|(?<!\w)(?:作者|来源)[ :]|图片来源于"
    r"|^\W*(?:据|综合)[^,\d]{1,24}(?:[社网报]|新闻|整理)\W*$"
    r"|^(?=.*\d:\d\d)[\d\W年月日]*\w{1,8}(?:网|[日晚早晨时商]报|新华社|在线)[\d\W年月日]*$|^《.{2,12}》.{0,24}版\W*$"
    r"|\b(?:staff (?:writer|reporter)|correspondent)\W*$"
    r"|^\W*(?:source -|photograph|courtesy of|distributed by|posted in|with (?:files|inputs?|reports?) from|c\) ?\d)"
)
_PAGE_FURNITURE = re.compile(
    r"^\W*(?:本文\w{0,2}:)?https?://\S+$|^(?:当前位置|首页|home)\W*[:>]|^\W*(?:the end|导读|纠错|page \d+ of \d+)\W*$"
    r"|^第\d+页|icp[备证]|^(?:点击|返回|分享[至到]).{0,16}$|参与评论"
    r"|^(?:(?:评论|收藏|举报|点赞|转发|分享|打印|facebook|twitter|email|print|share|tweet|comments?)[\W\d]*){2,}$"
)
_ABOUT_ITSELF = re.compile(
    r"^\W*(?:以上内容|本网站?(?:所|转|刊|对)|凡本网|欢迎投稿|商务合作|小编)|尽在.{0,12}(?:app|客户端)|风险自担"
    r"|\bthis (?:story|article)\b|appeared first on|^\W*(?:(?:got|have) a (?:news )?(?:tip|story)|already a subscriber"
    r"|(?:support|join|visit) our\b|for more (?:news|stories)|read the (?:original|full)|continue reading"
    r"|leave a (?:comment|reply)|(?:contact|reach) the (?:author|reporter|writer))"
    r"|\bis an? (?:\w+ )?(?:reporter|writer)\b"
)
# A line that tells the reader what to do by when is part of the matter, even if it names an app or an account.
_OF_THE_MATTER = re.compile(
    r"月\d{1,2}日(?:前|起|之前)|(?:进行|完成|即可|在线|方可|后)(?:报名|申报|预约|办理|缴费|登记)"
)
_HAS_CHINESE = re.compile("[\u4e00-\u9fff]").search

# The agency goes and the date stays: it may be all that tells two bulletins apart.
_DATELINE = re.compile(
    r"^[(\[【]?[^\W\d]{2,12}?(?:(?P<date>\d{1,2}月\d{1,2}日)(?:电|讯|消息)|(?<=[报网社刊])(?:讯|消息))[)\]】]?[ :,]*"
    r"(?:\([^()]{0,40}(?:记者|通讯员)[^()]{0,40}\) *)?"
    r"|^(?:[A-Z][A-Za-z ,./]{0,30}(?P<day>\b[A-Z][a-z]+\.? \d{1,2} )?)?\([A-Z][A-Za-z .]{1,30}\) ?[-–—]+ *"
)
_SIGN_OFF = re.compile(
    r"[(\[【](?:完|(?:责任编辑|责编|编辑|来源|\w{0,4}记者|(?:Reporting|Editing) by)[^()]{1,80})[)\]】]$"
)


def _is_about_the_page(line: str) -> bool:
    if _ABOUT_ITSELF.search(line):
        return True
    return not line.endswith(("。", ".", ";")) and bool(_NEWSROOM.search(line) or _PAGE_FURNITURE.search(line))


def is_credit(line: str) -> bool:
    if len(line) > _LONGEST_CREDIT or _OF_THE_MATTER.search(line):
        return False
    if _OPENING.match(line):
        return True
    lower = line.lower()
    if not line.isascii() and _HAS_CHINESE(line):
        found, reach, short = _ANYWHERE_CHINESE.search(line), 30, 50
    else:
        found, reach, short = _ANYWHERE_OTHER.search(lower), 80, 120
    if len(line) <= short and _is_about_the_page(lower):
        return True
    # Further in, it is the last sentence of a real paragraph.
    return found is not None and found.start() <= reach


def _credits_at_edge(lines: list[str]) -> set[int]:
    """The places of the credits among the first lines. Two real lines in a row end the search."""
    places: set[int] = set()
    real = 0
    for place, line in enumerate(lines):
        if is_credit(line):
            places.add(place)
            real = 0
        elif (real := real + 1 + (len(line) > 60)) >= 2:
            break
    return places


def without_credits(text: str) -> list[str]:
    """The paragraphs of simplified text. If all of them look like credits, all are kept."""
    lines = list(filter(None, map(str.strip, text.splitlines())))
    dropped = _credits_at_edge(lines[:_EDGE_LINES])
    dropped.update(len(lines) - 1 - place for place in _credits_at_edge(lines[: -2 * _EDGE_LINES : -1]))
    kept = [line for place, line in enumerate(lines) if place not in dropped] if dropped else lines
    if not kept:
        return lines
    kept[0] = _DATELINE.sub(lambda found: f"{found['date'] or found['day'] or ''} ", kept[0], count=1).strip()
    if kept[-1].endswith((")", "]", "】")):
        kept[-1] = _SIGN_OFF.sub("", kept[-1])
    return list(filter(None, kept)) or lines
