"""Links that act on an account. They carry tokens and a plain GET may act, so they are never requested.

No word is banned as such: an article may have "unsubscribe" in its path or its headline.
"""

import re
from urllib.parse import unquote

from extranet_agent.links.unwrapping import GOOGLE, layers, place_of
from shared.urls import canonical

_SERVICE_PAGES = re.compile(
    rf"(?:www\.)?{GOOGLE}/alerts(?:/.*)?|(?:my)?accounts?\.{GOOGLE}/.*"
    rf"|scholar\.{GOOGLE}/(?:scholar_share|scholar_alerts|scholar_settings|citations)"
    r"|alerts\.talkwalker\.com/.*|(?:www\.)?f5bot\.com/(?:disable.*|dash.*|pixel|url)"
    r"|(?:[\w-]+\.)*list-manage\.com/(?!track/click).*|(?:[\w-]+\.)*forward-to-friend\.com/.*"
    r"|[^/]+/(?:wf|asm)/unsubscribe.*|[^/]+/action/disable_email|(?:unsub|unsubscribe|optout)\.[^/]+\.[^/]+/.*"
)
_LEAVING = r"unsub(?:scribe|scription)?(?:[-_]?(?:all|me|center|confirm))?|opt[-_]?out|tuiding|退订"
_ACTION = re.compile(
    rf"(?:{_LEAVING}|(?:e?mail|manage|subscription|update)[-_]?(?:preferences?|settings|subscriptions?|center|profile)"
    r"|preferences?(?:[-_]?center)?|(?:confirm|verify|activate|cancel)(?:[-_]?(?:e?mail|subscription|account))?"
    r"|reset[-_]?password|password[-_]?reset|magic[-_]?link|opt[-_]?in)(?:\.\w{2,6})?"
)
_TOKEN = re.compile(r"(?=.*\d)[\w=.~+]{6,}|[0-9a-f-]{32,}|.*@.*|(?=(?:.*\d){3})(?!(?:.*-){3})[\w=.~+-]{16,}")
_COMMANDS = {"action", "act", "a", "do", "op", "cmd", "mode", "method", "p", "task"}

_KEY_WORDS = re.compile(
    r"\b(?:un-?subscribe|opt[ -]?out|preferences?|subscriptions?|subscribe|browser|web ?(?:version|page)|view online"
    r"|(?:view|read) (?:it|this) online|settings|profile|account|password|confirm|verify|activate|sign (?:in|up)"
    r"|log ?in|irrelevant|alerts?|forward|remove me|stop (?:receiving|these)|report (?:spam|abuse))\b"
)
_FILLERS = re.compile(
    r"\b(?:a|add|address|all|an|and|any|as|at|be|can|cancel|change|click|communications?|create|delete|disable|e-?mails?"
    r"|edit|flag|friend|from|future|here|in|instantly|it|link|list|lists|mailings?|manage|marketing|me|messages?|my"
    r"|newsletters?|notifications?|now|of|off|on|one|online|open|or|our|please|read|receiving|reset|safely|see|the"
    r"|these|this|time|to|turn|update|view|web|yes|you|your)\b"
)
_CHINESE_KEY_WORDS = re.compile(
    "退[订訂阅閱]|[订訂][阅閱]|[浏瀏][览覽]器|[网網][页頁]版|偏好|快[讯訊]|[确確][认認]|[验驗][证證]|激活|密[码碼]|登[录錄入]|不相[关關]|拒收"
)
_CHINESE_FILLERS = re.compile(
    "[点點][击擊]?|[这這][里裡]|此[处處]?|取消|管理|修改|更新|更改|[设設][置定]|查看|打[开開]|[邮郵][件箱]|[电電]子|立即|一[键鍵]|[请請]"
    "|所有|全部|列出|重置|[删刪]除|[标標][记記][为為]|[账帳][号號户戶]|[链鏈]接|[我您你的在中本要该該]"
)
_OTHER_LANGUAGES = re.compile(
    r"(?:se )?d[ée]sabonner|d[ée]sinscri\w+|se d[ée]sinscrire|(?:newsletter |hier )?(?:abmelden|abbestellen)"
    r"|darse de baja|cancelar suscripci[óo]n|отписаться|配信(?:停止|解除)|수신 ?거부"
)
# An order that goes on to name the list, as in "Unsubscribe from Example Weekly". 退订难 and its like begin headlines.
_ORDER_TO_LEAVE = re.compile(
    r"\W*(?:please |click |tap |here |to |safely |instantly )*"
    r"(?:(?:un-?subscribe|opt[ -]?out|remove me) (?:from|of|me|here|\S+@\S+)\b|leave (?:this|the|our) (?:mailing )?list"
    r"|stop (?:receiving|getting|sending me) )"
    r"|\W*(?:[点點][击擊此]|[这這][里裡]|此?[处處]|一[键鍵]|立即|我要)*"
    r"(?:退[订訂]|取消[订訂][阅閱])(?![难難潮率费費后後])[\w《》“” ]{0,16}\W*$"
)
_OPT_OUT_SENTENCE = re.compile(
    r"(?<!how )\b(?:to|can|may) (?:un-?subscribe|opt[ -]?out|stop (?:receiving|getting))"
    r"|\b(?:un-?subscribe|opt[ -]?out)\W*$"
    r"|^\W*(?:to |for )?un-?subscribe\W*(?:from (?:this|these|our|all)|at any|$)"
    r"|\b(?:no longer|not|don.t) (?:wish|want|like) (?:to (?:receive|get|hear)|these|this)|rather not (?:receive|get)"
    r"|\b(?:manage|update|change) (?:your |my )?(?:e-?mail |subscription )?(?:preferences|subscriptions?|settings)"
    r"|\b(?:confirm|verify|activate|reset) your (?:e-?mail|subscription|account|address|password)"
    r"|(?:trouble|problems?) (?:viewing|reading|seeing) this|in (?:your|a) (?:web )?browser\W*$"
    r"|(?:如需|如要|若要|若需|如想|[可请請]以?)(?:退[订訂]|取消[订訂][阅閱])|(?:退[订訂]|取消[订訂][阅閱])(?:[请請]|本|此|\W*$)"
    r"|不(?:想|希望|愿意?|願意?)(?:再|继续|繼續)*(?:收到|接收)|[无無]法正常(?:[显顯]示|[浏瀏][览覽]|查看)"
    r"|(?:激活|[验驗][证證]|[确確][认認]|重置)(?:您|你)的"
)


def is_account_link(url: str) -> bool:
    """Judge by the address alone, wrappers included. Ask this of every redirect hop too."""
    target = canonical(layers(url)[-1])
    place = place_of(target).lower()
    if _SERVICE_PAGES.fullmatch(place):
        return True
    pairs = [pair.lower().partition("=") for pair in target.partition("?")[2].split("&") if pair]
    if any(re.fullmatch(_LEAVING, value if key in _COMMANDS else key) for key, _, value in pairs):
        return True
    segments = [unquote(segment)[:200] for segment in place.split("/")[1:] if segment]
    for position, segment in enumerate(segments):
        if _ACTION.fullmatch(segment):
            after = segments[position + 1 :]
            if not after and (pairs or position == 0):
                return True
            # "/verify/20260305/a-claim-checked" is a news section; "/verify/9f3a77c1" is not.
            if after and _TOKEN.fullmatch(after[-1]) and not after[-1].endswith(("htm", "html")):
                return True
    return False


def is_account_label(label: str) -> bool:
    """Whether a link's text is an account action and nothing more, as a headline never is."""
    text = label.casefold().strip()
    if _OTHER_LANGUAGES.fullmatch(text) or _ORDER_TO_LEAVE.match(text):
        return True
    for keys, fillers in ((_KEY_WORDS, _FILLERS), (_CHINESE_KEY_WORDS, _CHINESE_FILLERS)):
        if keys.search(text) and not re.search(r"\w", fillers.sub("", keys.sub(" ", text))):
            return True
    return False


def is_opt_out_sentence(text: str) -> bool:
    """Whether the words around a link such as "click here" make it an account link."""
    return bool(_OPT_OUT_SENTENCE.search(text.casefold()))
