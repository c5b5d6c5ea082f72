"""Pages that stand in an article's place."""

import re
from enum import StrEnum
from itertools import islice

from extranet_agent.extraction.article.layout import Box, Layout, Line
from extranet_agent.extraction.article.phrases import any_of, sounds_like_footer
from extranet_agent.extraction.article.roles import FOOTER, FURNITURE
from extranet_agent.extraction.article.titles import Headline
from shared.messages import Message


class Obstacle(StrEnum):
    CONSENT = "consent"
    CAPTCHA = "captcha"
    LOGIN = "login"
    NOT_FOUND = "not-found"
    MESSAGE = "message"
    SCRIPT_SHELL = "script-shell"
    EMPTY = "empty"

    @property
    def reason(self) -> Message:
        return _REASONS[self]


_REASONS = {
    Obstacle.CONSENT: Message(
        "The site asked for consent to cookies in place of the article.", "网站要求同意使用 Cookie，未显示文章。"
    ),
    Obstacle.CAPTCHA: Message(
        "The site blocked the visit or asked for proof of a human visitor.", "网站拦截了访问，或要求进行人机验证。"
    ),
    Obstacle.LOGIN: Message("The site asked for a login or a subscription.", "网站要求登录或订阅。"),
    Obstacle.NOT_FOUND: Message("The site says that the page does not exist.", "网站提示该页面不存在。"),
    Obstacle.MESSAGE: Message("The site showed only a message.", "网站只显示了一条提示。"),
    Obstacle.SCRIPT_SHELL: Message(
        "The page is empty until a browser runs its scripts.", "页面须由浏览器运行脚本后才有内容。"
    ),
    Obstacle.EMPTY: Message("The page holds no article.", "页面中没有文章内容。"),
}

_TITLES = {
    Obstacle.CAPTCHA: any_of(
        r"just a moment|attention required|access (?:denied|blocked)|(?:are you|you are) (?:a )?(?:robot|human)"
        r"|captcha|"
        r"(?:security|human|bot|browser) (?:check|verification)|(?:403 )?forbidden|request (?:rejected|blocked)|"
        r"too many requests|pardon our interruption|one more step|access to this page has been denied",
        r"\w{0,4}(?:安全|人机|访问|身份|滑动)验证|验证码|验证中心|环境异常|访问(?:受限|被拒绝|异常|被拦截)|禁止访问"
        r"|请稍候",
    ),
    Obstacle.CONSENT: any_of(
        r"before you continue.*|(?:cookie|privacy) (?:consent|settings|preferences|choices)|consent|"
        r"we value your privacy|your privacy(?: choices)?|bevor sie .* weitergehen|avant d.accéder à .*",
        r"在?[继繼][续續](?:使用|前往|访问).{0,12}之前|隐私设置",
    ),
    Obstacle.LOGIN: any_of(
        r"(?:please )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|or|with) .{1,30}| required)?"
        r"|subscribe to (?:read|continue).*",
        r"(?:用户|会员|账号|请先?|欢迎)?登[录陆錄入](?:页面?|注册)?|统一身份认证\w{0,4}",
    ),
    Obstacle.NOT_FOUND: any_of(
        r"(?:oops\W*)?(?:(?:error )?404\W*)?(?:(?:page|file|article|content) )?not found(?:\W*404)?"
        r"|(?:error )?404(?: error| page)?",
        r"(?:404\W*)?(?:页面|网页|頁面|文章|内容)(?:不存在|未找到|找不到了?|没有找到|已删除|丢失了?|走丢了)"
        r"|404(?:页面|错误)|找不到(?:网页|页面)",
    ),
}
# What such a page says to its visitor. A story about these things speaks of them, in other words.
_WORDINGS = {
    Obstacle.CAPTCHA: any_of(
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
        r"|checking your browser|"
        r"unusual (?:traffic|activity) from your|complete the (?:security check|captcha)|you have been blocked|"
        r"(?:enter|type) the characters|you don.t have permission to access|enable javascript and cookies to continue",
        r"(?<!\w)请(?:输入|填写).{0,6}验证码|请?完成.{0,6}验证后?(?:即可|继续|$)|[拖滑]动.{0,6}滑块"
        r"|您的?(?:访问|请求|操作).{0,8}(?:频繁|异常|拦截)|当前环境异常",
    ),
    Obstacle.CONSENT: any_of(
        r"\b(?:we|our partners|this (?:web)?site)\b.{0,60}\b(?:uses?|store)\b.{0,40}\b(?:cookies|device)"
        r"|if you (?:choose|click).{0,6}(?:accept|reject)",
        r"(?:我们|我們|本网站).{0,12}使用.{0,4}cookie|如果您选择.{0,3}全部(?:接受|拒绝)",
    ),
    Obstacle.LOGIN: any_of(
        r"(?:log ?in|sign in|subscribe|register).{0,30} to (?:continue|read|view|access)(?! your)"
        r"|^\W*(?:sorry\W+)?you (?:must|need to) (?:be )?(?:log|sign)|"
        r"(?:article|content) is (?:only )?(?:available |reserved )?(?:for|to) (?:\w+ )?(?:subscribers|members)"
        r"|forgot (?:your )?password",
        # "请登录教务系统选课" names some other place to log in to.
        r"请先?登[录陆錄](?:\W|$|[后後再或]|查看|[账帐]号)|登[录陆錄]后(?:才?可以?|即可|才能|继续)?(?:查看|阅读|访问|浏览)|忘记密码\W*(?:$|\s)"
        r"|[您你](?:没有|无)权限",
    ),
    Obstacle.NOT_FOUND: any_of(
        r"(?:this|the|that) (?:requested )?(?:page|article|content|url)(?: you.{0,25})? "
        r"(?:was not found|(?:can.?t|cannot|could ?n.?t|could not) be found|"
        r"(?:does not|doesn.t|no longer) exists?|is no longer available|has been (?:re)?moved)"
        r"|we (?:can|could)(?:n?.t| ?not) find (?:the|that|this) page|^(?:404|page) not found",
        r"(?:[您你][所要]{0,2}(?:访问|查看|浏览|请求|查找|找)的|^\W*+(?:很?抱歉|对不起)?\W*+[该此]?)"
        r"(?:页面|网页|文章|内容|信息|稿件).{0,8}(?:不存在|删除|未找到|找不到|下线|撤稿|无法查看)",
    ),
}
_WAITING = any_of(
    r"(?:enable|requires?|turn on|without) javascript|javascript (?:is )?(?:required|disabled)|^\W*loading\W*$"
    r"|\{\{.{1,60}\}\}",
    r"(?:启用|开启|打开|支持)\s*javascript|^\W*(?:\w{0,4}加载中|正在加载\w{0,4})\W*(?:请稍[候后等]\W*)?$",
)
# A message speaks of the page itself or of its visitor, whatever it has to say of them. A story speaks of the world.
_OF_THE_VISIT = any_of(
    r"\b(?:this|the requested|your) (?:\w+ )?(?:page|content|article|post|story|account|(?:web)?site|blog|link|video"
    r"|resource|document|item|request|address|network|region|country|session)\b|\byour ip\b"
    r"|\baccess(?:ible|ed)?\b.{0,30}\b(?:denied|restricted|only|network|vpn)\b|\bonly\b.{0,20}\baccess",
    r"(?:[此该該本]|当前|这[篇个条])(?:内容|內容|[页頁]|网[页站]|站|文章|信息|[帐账][号户]|公众号|链接|资源|视频|栏目|稿件)"
    r"|[您你限止法许許权權能绝絕].{0,12}[访訪][问問]|[访訪][问問](?:[权權受]|限)|(?<![a-z])(?:ip|vpn)(?![a-z])",
)
_MESSAGE_TITLE = any_of(r"\W*(?:\w{0,4}(?:提示|错误|出错)\w{0,2}|error|sorry|oops|warning|message)\W*")
_MESSAGE_NAME = re.compile(r"(?<![a-z])(?:msg|message|err|error|tips?|prompt|warn(?:ing)?|denied)(?![a-z])")
_MESSAGE_BYTES = 450
_DAY = re.compile(r"\d ?[月日]|\d[-/.]\d\d?[-/.]\d")
_NOTICE_TITLE = re.compile("(?:关于|關於).|.{4}(?:通知|通告|公告|公示|通报)$")
_TITLE_PARTS = re.compile(r"\s[-–—·:]\s|[|｜_]|(?<=[^\x00-\x7f])-")
_STORY_BYTES = 120
_LONG_STORY_BYTES = 2_500


def is_nameless(headline: Headline, story: list[Line]) -> bool:
    """Whether it is short, and no headline names a subject for it."""
    if sum(line.size for line in story) > _MESSAGE_BYTES or any(_DAY.search(line.text) for line in story):
        return False
    if _NOTICE_TITLE.search(headline.text):
        return False
    return (
        headline.line is None
        or not any(line.size for line in story)
        or _is_marked_as_message(headline.line)
        or bool(_MESSAGE_TITLE.fullmatch(headline.text) or _OF_THE_VISIT.search(headline.text))
    )


def _is_marked_as_message(line: Line) -> bool:
    names = (f"{box.element.get('class', '')} {box.element.get('id', '')}" for box in islice(line.box.lineage(), 3))
    return any(_MESSAGE_NAME.search(name[:300].lower()) for name in names)


def _is_message(names: list[str], told: list[Line]) -> bool:
    texts = [*names[:1], *(line.text for line in told)]
    return bool(told) and (
        any(map(_OF_THE_VISIT.search, texts))
        or any(map(_MESSAGE_TITLE.fullmatch, names))
        or any(map(_is_marked_as_message, told))
    )


def find_obstacle(
    layout: Layout, titles: list[str], story: list[Line], *, dated: bool, has_files: bool, nameless: bool
) -> Obstacle | None:
    """What the page is, if it is not an article. `has_files` says that its body has pictures or attachments."""
    prose = sum(line.prose for line in story)
    if prose > _LONG_STORY_BYTES or (dated and prose > 5 * _STORY_BYTES):
        return None
    root = layout.boxes[0].element
    scripted = any("json" not in script.get("type", "") for script in root.iter("script"))
    parts = [part.strip(" .…!！?。") for title in titles for part in _TITLE_PARTS.split(title[:300])]
    # A headline's separators can cut one of these words out of it, but then a longer part remains.
    names = [
        part for part in parts if all(len(other) <= max(30 if other.isascii() else 14, len(part)) for other in parts)
    ]
    furniture = _furniture(layout)
    told = [line for line in story if line.size and line.box not in furniture]
    for obstacle, wording in _WORDINGS.items():
        spoken = {line for line in story if wording.search(line.text[:600])}
        rest = sum(line.prose for line in told if line not in spoken)
        if (
            any(_TITLES[obstacle].fullmatch(name) for name in names)
            and (spoken or rest < 3 * _STORY_BYTES)
            and not (dated and rest > _STORY_BYTES)
        ):
            return obstacle
        if (
            not spoken
            or dated
            or rest > max(_STORY_BYTES, sum(line.size for line in spoken) if obstacle is Obstacle.CONSENT else 0)
        ):
            continue
        # A cookie banner or a login box is all the text there is on a page that scripts have yet to fill.
        return Obstacle.SCRIPT_SHELL if scripted and spoken.isdisjoint(told) else obstacle
    said = sum(line.size for line in told if not _WAITING.search(line.text[:300]) and not sounds_like_footer(line.text))
    waiting = scripted and any(_WAITING.search(line.text[:300]) for line in story)
    if nameless and not waiting and _is_message(names, told):
        return Obstacle.MESSAGE
    is_notice = dated or not scripted or (not nameless and any(map(_is_sentence, told)))
    if (has_files and not waiting) or said >= _STORY_BYTES or (said >= 15 and is_notice and not waiting):
        return None
    if len(layout.lines) < 15 and (wall := _wall_in_form(layout)):
        return wall
    return Obstacle.SCRIPT_SHELL if scripted else Obstacle.EMPTY


def _is_sentence(line: Line) -> bool:
    return bool(line.prose) or (not line.linked and line.text.endswith(("。", ".", "！")))


def _furniture(layout: Layout) -> set[Box]:
    """The boxes in a banner or footer of its own, as opposed to a wrapper around the whole page."""
    found: set[Box] = set()
    for box in layout.boxes:
        if box.parent in found or (
            box.role & (FURNITURE | FOOTER) and box.size < 1_500 and box.element.find(".//h1") is None
        ):
            found.add(box)
    return found


def _wall_in_form(layout: Layout) -> Obstacle | None:
    root = layout.boxes[0].element
    if root.xpath("//*[contains(@class, 'captcha') or contains(@id, 'captcha') or contains(@src, 'captcha')]"):
        return Obstacle.CAPTCHA
    return Obstacle.LOGIN if root.find(".//input[@type='password']") is not None else None
