"""The kinds of line that sites put around a story, by their wording. A story may use the same words, so each
pattern asks for the whole turn of phrase."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_START = r"^[\W_]{0,6}"

_LEGAL = any_of(
    _START + r"(?:免责|免責|版权|版權|法律|网站|本站|本网|转载)(?:声明|聲明|申明|说明)\W",
    _START + r"(?:特别|特別|郑重|重要)?(?:声明|聲明)[:：】].{0,60}(?:本文|本网|本站|转载|版权|观点|平台)",
    r"版[权權]所有(?![人者权權])|版权归原?作者所有|转载请(?:注明|联系)",
    r"未[经經].{0,20}(?:授[权權]|[许許]可|允许|同意).{0,6}(?:不得|禁止|谢绝|严禁|请勿).{0,8}[转轉][载載]",
    r"(?:本文|文章|以上|内容|稿件).{0,20}(?:仅代表|不代表.{0,12}(?:观点|立场)|不构成.{0,8}投资建议)",
    r"凡(?:本[网網站])?[注註]明.{0,40}(?:[来來]源|稿件|作品)|本[网網]?站.{0,20}不代表|不代表本[网網站]",
    r"据此(?:操作|入市).{0,4}风险自|如(?:有|涉及?)侵权.{0,12}(?:联系|删除)",
    r"all rights reserved\W*(?:$|this)|^(?:copyright\s*)?©|^copyright\W{1,5}(?:c\W+)?\d{4}",
    r"^(?:we|this (?:web)?site) uses? (?:cookies|akismet)|site is protected by recaptcha",
    r"\b(?:we|i) (?:may|might) (?:earn|receive) (?:an? )?(?:small |affiliate )?(?:commission|compensation)",
    r"(?:post|article|page) (?:may )?contains? affiliate links",
)
_FOOTER_CLUE = re.compile(
    "版[权權]所有|ICP[备证備]|公网安备|网站标识码|"
    "[主承]办(?:单位)?[:：]|技术支持[:：]|免[责責][声聲]明|©|ights [Rr]eserved"
    "|use cookies|uses cookies|建议使用.{0,20}浏览器|不良信息举报"
)

_FURTHER_READING = any_of(
    _START + r"(?:(?:相关|相關|推荐|推薦|延伸|扩展|拓展|热门|熱門|热点|精彩|更多|往期|最新|编辑|今日)"
    r"(?:新闻|新聞|阅读|閱讀|文章|报道|報道|報導|链接|連結|推荐|推薦|资讯|专题|视频|回顾|精选|评论|稿件|热词|搜索){1,2}"
    r"|猜你喜欢|为[你您]推荐|大家都在看|[网網]友评论|我[要来]评论|发表评论"
    r"|[你您]可能(?:感兴趣|[还也]?喜欢).{0,4})[\W\d]*$",
    _START + r"(?:related(?: (?:articles?|posts?|stories|content|news|reading|coverage|links|topics))?"
    r"|(?:read|see) (?:more|also|next)|also read|more (?:stories|news|articles|from .{2,30}|on this.{0,12}|like this)"
    r"|you (?:may|might) (?:also )?(?:like|enjoy|be interested in).{0,10}|recommended (?:for you|articles|stories)"
    r"|most (?:popular|read)|trending(?: now)?|(?:recent|latest|similar|popular) (?:posts|articles|news|stories)"
    r"|(?:\d+ )?comments|leave a (?:reply|comment)|about the authors?|up next|don.t miss)\W*$",
)
_COMMENTS = any_of(
    _START + r"(?:(?:[网網]友|全部|最新|热门|熱門|精彩|读者|用户)(?:评论|評論|留言|跟帖)|评论列表|评论区)[\W\d条]*$",
    _START + r"(?:(?:\d+|one) (?:comments?|responses?|replies|thoughts?)(?: (?:to|on) .*)?|(?:reader )?comments[\W\d]*"
    r"|leave a (?:reply|comment).{0,15}|join the (?:discussion|conversation))\W*$",
)
_CUT_SHORT = any_of(r"(?:\.\.\.|…|\[详[细情]\]|【详[细情]】|read more|continue reading)[\]\s»›>→]*$")

_CONTROL = any_of(
    r"^(?=.*[\u4e00-\u9fff]{2})(?:分享[到至]?|打印|关闭|本[页文]|此页|窗口|收藏|点赞|纠错|版权|返回(?:顶部|首页|列表)"
    r"|广告|正文|评论|转发|"
    r"扫一扫|复制链接|字号|字体|[大中小]|[上下]一[页頁]|首页|尾页|(?:展开|阅读)全文|查看原图|我要|[\W\d])+$",
    _START + r"(?:分享到|[上下]一[篇条则]|当前位置|您的位置|您现在的位置)\s*[:：】]",
    r"扫一扫在手机|(?:扫码|二维码)\W?(?:关注|分享)|^点击进入|您的浏览器.{0,8}(?:不支持|无法播放)",
    _START + r"(?:advertisement|ad|sponsored(?: content| links)?|share(?: (?:this|on|via)(?: \w+)?)?|tweet|pin it|"
    r"like this|loading|back to top|table of contents|skip to \w+|copy link|\d+ min(?:ute)?s? read|"
    r"(?:story|article) continues? (?:below|after).{0,20}|continue reading(?: below)?|scroll to continue.{0,20}|"
    r"(?:previous|next) (?:post|article|story|page))\W*$",
    r"^your browser (?:does not|doesn.t) support|^please enable javascript|playback is (?:un|not )supported",
)
_POINTER = any_of(
    _START
    + r"(?:(?:相关|推荐|延伸)(?:阅读|新闻|报道|链接)|标签|关键[词字]|related(?: \w+)?|(?:read|see) (?:more|also|next)|"
    r"also (?:read|see)|read|more|watch|recommended|don.t miss|tags?|tagged|filed under|posted in|categor(?:y|ies)|"
    r"topics|previous|next)\s*[:：|>】]",
    _START + r"(?:广告|廣告)(?![法主商费业位])",
    _START
    + r"(?:facebook|twitter|linkedin|pinterest|whatsapp|e-?mail|print|save|subscribe|sign up|微信|微博|举报)\W*$",
)
_APPEAL = any_of(
    r"(?:^|[.?!] )\W*(?:sign up|subscribe)\b.{0,60}\b(?:newsletter|inbox|e-?mails?|updates|channel)\b",
    r"^\W*(?:follow|like|join) (?:us|me|\S+(?: \S+){0,3}) on (?:twitter|facebook|instagram|x\b|linkedin)",
    r"^(?:if you )?(?:like|enjoy)e?d? this (?:story|article|post)\W.{0,30}(?:share|subscribe)",
    r"^\W*(?:欢迎|敬请|更多.{0,12}请)(?:关注|下载).{0,20}(?:公众号|客户端|APP|微博)\W*$",
)
_PROMOTION = any_of(
    r"(?:[关關][注註]|加入|订阅|訂閱|开设|開設|登[陆陸]).{0,20}(?:官方微[博信]|公众号|粉[丝絲][团團专專]|[专專][页頁])",
    r"\b(?:follow|like|find|join|connect with) (?:us|me|him|her|@\w+)\b.{0,40}\b"
    r"(?:twitter|facebook|instagram|linkedin)",
    r"\b(?:sign up|subscribe) (?:here |now )?(?:to|for) (?:our|my)\b",
)
_CREDIT = any_of(
    _START + r"(?:责任编辑|責任編輯|责编|責編|编\s?辑|編輯|校\s?对|审\s?[核校读]|[初复终一二三]审|总?监\s?制|值班主任"
    r"|[主美]编|排版|录入)"
    r"\s*(?:[:：/|｜丨]|\s\w{2,3}\W*$)",
    r"^\W*editing by \w",
)
_BYLINE = re.compile(
    r"(?<![\u4e00-\u9fff])(?:(?:文章|信息|新闻|稿件)?[来來]源|作者|[发發][布佈表](?:时间|時間|日期)"
    r"|更新时间|浏览次数|浏览量|阅读量|点击数?|访问量)\s*[:：]|^(?:浏览|阅读|点击)(?:次数|量|数) ?\d"
    r"|^\W*(?:[Bb][Yy]:? [A-Z][\w.'-]+(?: [A-Z]|$)"
    r"|(?i:(?:written|posted|reviewed) by|(?:posted|published|(?:last )?updated)\b.*\d))"
)
_DAY = re.compile(r"(?<![年\d])\d\d?月\d")
_NUMBERED = re.compile(r"[(（]?(?:[一二三四五六七八九十]{1,2}|\d\d?)[、.．)）](?!\d)")


def is_legal_notice(text: str) -> bool:
    return len(text) < 500 and _LEGAL.search(text) is not None


def sounds_like_footer(text: str) -> bool:
    return len(text) < 500 and _FOOTER_CLUE.search(text) is not None


def heads_further_reading(text: str) -> bool:
    return len(text) < 50 and _FURTHER_READING.match(text) is not None


def heads_comments(text: str) -> bool:
    return len(text) < 150 and _COMMENTS.match(text) is not None


def is_cut_short(text: str) -> bool:
    """Whether a paragraph breaks off, as the excerpt of another story does."""
    return _CUT_SHORT.search(text[-24:]) is not None


def is_control(text: str) -> bool:
    """A button, a share bar, an advert's label or the like."""
    return len(text) < 80 and _CONTROL.search(text) is not None and not _NUMBERED.match(text)


def points_elsewhere(text: str) -> bool:
    """Whether a line that holds a link only advertises it."""
    return len(text) < 250 and _POINTER.match(text) is not None


def is_appeal(text: str) -> bool:
    """A call to subscribe or follow."""
    return len(text) < 250 and _APPEAL.search(text) is not None


def promotes_the_site(text: str) -> bool:
    """A looser test than `is_appeal`, for a linked line that closes the body."""
    return len(text) < 300 and _PROMOTION.search(text) is not None


def is_editor_credit(text: str) -> bool:
    """审核：3月9日至12日 is a stage in a timetable."""
    return len(text) < 50 and _CREDIT.match(text) is not None and not _DAY.search(text)


def is_byline(text: str) -> bool:
    return len(text) < 120 and "。" not in text and _BYLINE.search(text) is not None and not _NUMBERED.match(text)
