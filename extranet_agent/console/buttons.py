"""A message that names a command, with the button that does the same in its place.

Messages are stored, and cross to the portal, as they were worded for the terminal. So they are reworded when shown.
"""

import re

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from extranet_agent.console.setting_fields import EDITABLE
from shared.messages import Message
from shared.web.responses import said

register = template.Library()

_ADD = ("/sources/add/", Message("Add a source", "添加信息源"))
_SOURCES = ("/sources/", Message("Sources", "信息源"))
_PROVIDERS = ("/sources/add/keyword/#providers", Message("Search providers", "搜索服务"))
_PAIRING = ("/pairing/", Message("Pairing", "配对"))
_REPAIR = ("/care/#mend", Message("Copy back from the backups", "从备份找回"))
_REBUILD = ("/care/#mend", Message("Rebuild the indexes", "重建索引"))
_GIVE_UP = ("/care/#mend", Message("Give up the lost files", "放弃丢失的文件"))
# By the start of the command. The first that fits is taken.
_COMMANDS = {
    "secret set": ("/secrets/#store", Message("Store a secret", "保存密码")),
    "secret": ("/secrets/", Message("Secrets", "密码与令牌")),
    "source provider": _PROVIDERS,
    "source add": _ADD,
    "keyword": ("/sources/add/keyword/", Message("Keyword", "关键词")),
    "source import": ("/sources/files/", Message("Upload a list", "上传列表")),
    "source export": ("/sources/files/", Message("Download CSV", "下载 CSV")),
    "source": _SOURCES,
    "script edit": ("/scripts/editor/", Message("Script editor", "脚本编辑器")),
    "request": ("/requests/", Message("Requests", "内网请求")),
    "outbox": ("/outbox/", Message("Outbox", "发件箱")),
    "lead": ("/leads/", Message("Failed pages", "失败的网页")),
    "quarantine": ("/quarantine/", Message("Quarantine", "隔离区")),
    "stick": ("/settings/#sticks", Message("Known sticks", "已登记的 U 盘")),
    "gather": ("/#gathering", Message("Gather now", "立即采集")),
    "export": ("/#resend", Message("Send again", "重新发送")),
    "backup": ("/care/", Message("Back up now", "立即备份")),
    "doctor --rebuild": _REBUILD,
    "reindex": _REBUILD,
    "doctor --from-backup": _REPAIR,
    "doctor --accept-loss": _GIVE_UP,
    "doctor": ("/care/", Message("Check now", "立即检查")),
    "audit": ("/audit/", Message("Audit log", "审计日志")),
    "epoch new": ("/pairing/#restored", Message("Begin a new epoch", "开始新纪元")),
    "epoch adopt": ("/pairing/#restored", Message("Adopt", "采纳")),
    "epoch dismiss": ("/pairing/#restored", Message("Set aside", "搁置")),
    "epoch": _PAIRING,
    "distrust": ("/pairing/", Message("Stop trusting", "不再信任")),
    "trust": _PAIRING,
    "key list": _PAIRING,
}
_PHRASES = {
    r"add --kind keyword": "use `gapferry agent keyword`",
    r"加上 --kind keyword": "使用 `gapferry agent keyword`",
    r"with --kind sitemap": "and set its kind to Sitemap",
    r"用 --kind sitemap ?": "把类型设为“站点地图”来",
    r"Edit it with --ends": "Change its Last day",
    r"用 --ends 修改": "修改其“截止日期”",
    r"edit the source with --secret NAME": "choose it under the source's Secret",
    r"用 --secret 名称 修改该信息源": "在该信息源的“密钥”一栏选择它",
    r"Copy the portal's identity\.json here, and run": "Use",
    r"portal。请把 portal 的 identity\.json 复制过来，并运行": "门户。请使用",
    r" \(\w{8}\)\. See `gapferry agent source edit`": ". See `gapferry agent source edit`",
}
_COMMAND = re.compile(
    r"(?P<verb>\b[Rr]un |运行 ?)?(?P<gap> ?)`gapferry agent (?P<words>[^`]+)`(?P<after> (?=[\u4e00-\u9fff]))?"
)
_NAMES = "|".join(name for _, name, _ in EDITABLE if "_" in name or name == "proxy")
_SETTING = re.compile(
    rf"({_NAMES}) under \[\w+\](?: in settings\.toml)?|(?: settings\.toml 中)? ?\[\w+\] 中?的 ({_NAMES})"
)
_VERBS = {"Run": "Use ", "run": "use ", "运行": "使用"}


@register.filter
def with_buttons(message: Message | str | None) -> SafeString:
    """What only an administrator can do keeps its command."""
    text = said(message) if isinstance(message, Message) else str(message or "")
    for phrase, reworded in _PHRASES.items():
        text = re.sub(phrase, reworded, text)
    marked = _SETTING.sub(_setting_link, _COMMAND.sub(_button_link, escape(text)))
    return SafeString(re.sub(r"`([^`<]+)`", r"<code>\1</code>", marked))


def _button_link(found: re.Match[str]) -> str:
    place = next((place for start, place in _COMMANDS.items() if found["words"].startswith(start)), None)
    if place is None:
        return found[0]
    verb = _VERBS.get((found["verb"] or "").strip(), "")
    return verb + said(Message(found["gap"], "")) + _link(*place)


def _setting_link(found: re.Match[str]) -> str:
    name = found[1] or found[2]
    label = next(label for _, known, label in EDITABLE if known == name)
    return _link(f"/settings/#{name}", Message(f"Settings › {label.en}", f"设置 › {label.zh}"))


def _link(address: str, label: Message) -> str:
    return format_html('<a href="{}">“{}”</a>', address, said(label))
