"""A message that names a command, with the button that does the same in its place.

Messages are stored, and cross the gap, as they were worded for the terminal. So they are reworded when shown.
"""

import re
from functools import partial

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from shared.home import Role
from shared.messages import Message
from shared.web.responses import said

_ADD = ("/sources/add/", Message("Add a source", "添加信息源"))
_SOURCES = ("/sources/", Message("Sources", "信息源"))
_PROVIDERS = ("/sources/add/keyword/#providers", Message("Search providers", "搜索服务"))
_PAIRING = ("/pairing/", Message("Pairing", "配对"))
_REPAIR = ("/care/#mend", Message("Copy back from the backups", "从备份找回"))
_REBUILD = ("/care/#mend", Message("Rebuild the indexes", "重建索引"))
_GIVE_UP = ("/care/#mend", Message("Give up the lost files", "放弃丢失的文件"))
_CONSOLE = {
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
    "export": ("/#resend", Message("A stick was lost › Send again", "U 盘丢失或损坏了 › 重新发送")),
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
_PORTAL_PAIRING = ("/ferry/pairing/", Message("Ferry › Pairing", "摆渡 › 配对"))
_PORTAL = {
    "epoch adopt": ("/ferry/pairing/", Message("Adopt", "采纳")),
    "epoch dismiss": ("/ferry/pairing/", Message("Set aside", "搁置")),
    "distrust": ("/ferry/pairing/", Message("Stop trusting", "不再信任")),
    "trust": _PORTAL_PAIRING,
    "stick": ("/ferry/sticks/", Message("Ferry › Registered sticks", "摆渡 › 登记的 U 盘")),
}
# By the start of the command. The first that fits is taken.
_BUTTONS = {"agent": _CONSOLE, "portal": _PORTAL}
_COMMAND = re.compile(
    r"(?P<verb>\b[Rr]un |运行 ?)?(?P<gap> ?)`(?:gapferry (?P<side>agent|portal) |(?=doctor`|reindex`))(?P<words>[^`]+)`"
    r"(?P<after> (?=[\u4e00-\u9fff]))?"
)
_VERBS = {"Run": "Use ", "run": "use ", "运行": "使用"}


def naming_buttons(text: str, here: Role) -> SafeString:
    """This side's buttons are links. What only an administrator can do keeps its command, set as code."""
    marked = _COMMAND.sub(partial(_button, here), escape(text))
    return SafeString(re.sub(r"`([^`<]+)`", r"<code>\1</code>", marked))


def _button(here: Role, found: re.Match[str]) -> str:
    side, words = found["side"] or here, found["words"]
    place = next((place for start, place in _BUTTONS[side].items() if words.startswith(start)), None)
    if place is None:
        return found[0]
    named = link_to(*place) if side == here else f"“{said(place[1])}”"
    if since := re.search(r"--since (\d+)", words):
        named += said(Message(f" with the number {since[1]}", f"，编号填 {since[1]}"))
    return _VERBS.get((found["verb"] or "").strip(), "") + said(Message(found["gap"], "")) + named


def link_to(address: str, label: Message) -> str:
    return format_html('<a href="{}">“{}”</a>', address, said(label))
