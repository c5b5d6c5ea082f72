"""The audit log's entries in plain words. One that this release does not know is shown as it is stored."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.utils import timezone

from bundle_format.engine.reports import counted, word_for
from intranet_sync.people.accounts.roles import Role
from shared.messages import Message, verbatim

SUBJECTS = {
    "import": Message("Imports", "导入"),
    "export": Message("Return bundles", "回程包"),
    "release": Message("Releases", "外发"),
    "subscription": Message("Subscriptions", "订阅"),
    "download": Message("Downloads and exports", "下载和导出"),
    "token": Message("Tokens", "令牌"),
    "sign-in": Message("Sign-ins", "登录"),
    "account": Message("Accounts", "账号"),
    "group": Message("Groups", "用户组"),
    "source": Message("Source access", "信息源权限"),
    "stick": Message("The register of sticks", "U 盘登记"),
    "trust": Message("Trusted senders", "信任的发送方"),
    "key": Message("Keys", "密钥"),
    "backup": Message("Backups and restores", "备份和恢复"),
    "quarantine": Message("Quarantine", "隔离区"),
    "curate": Message("Corrections to the library", "资料库整理"),
    "digest": Message("The digest", "每日要情"),
    "daily mail": Message("Daily mail", "每日邮件"),
    "expire": Message("Expiry", "过期清理"),
}
"""By an action's name, or the start of it."""

ALARMS = {
    "refused",
    "quarantined",
    "volume refused",
    "failed",
    "programs found",
    "unknown stick",
    "blocked",
    "held back",
    "rolled back",
}
"""The outcomes that an auditor looks into."""

_OF_A_SUBMISSION = {
    "saved": ("Saved a draft {}", "保存了{}草稿"),
    "submitted": ("Submitted a {}", "提交了{}"),
    "blocked": ("A {} was blocked", "{}被拦截"),
    "approved": ("Approved a {}", "批准了{}"),
    "rejected": ("Rejected a {}", "驳回了{}"),
    "passage cleared": ("Cleared a passage in a {}", "复核放行了{}中的一处内容"),
    "paused": ("Paused a {}", "暂停了{}"),
    "resumed": ("Resumed a {}", "恢复了{}"),
    "ended": ("Ended or withdrew a {}", "结束或撤回了{}"),
    "reopened": ("A {} must be approved again", "{}须重新审批"),
    "reported": ("The outside reported on a {}", "外网端报告了{}的状态"),
}
_DEEDS = {
    **{
        f"{kind} {outcome}": Message(en.format(kind), zh.format(SUBJECTS[kind].zh))
        for kind in ("release", "subscription")
        for outcome, (en, zh) in _OF_A_SUBMISSION.items()
    },
    "import imported": Message("Imported a bundle", "导入了摆渡包"),
    "import partial": Message("Imported part of a bundle", "导入了摆渡包的一部分"),
    "import already": Message("Offered a bundle that was imported before", "摆渡包此前已导入"),
    "import refused": Message("An import was refused", "导入被拒绝"),
    "import unfinished": Message("A bundle was unfinished", "摆渡包未写完"),
    "import quarantined": Message("A bundle was set aside", "摆渡包被搁置，未导入"),
    "import failed": Message("An import failed", "导入失败"),
    "import volume applied": Message("Took in a verified volume", "导入了校验通过的分卷"),
    "import volume refused": Message("A volume was refused", "分卷被拒绝"),
    "import kept record read": Message("Read a record kept for an upgrade", "处理了留待升级的记录"),
    "import programs found": Message("Programs were found on a stick", "U 盘上发现程序"),
    "import other files found": Message("Other files were found on a stick", "U 盘上发现其他文件"),
    "import unknown stick": Message("An unregistered stick was refused", "拒绝导入未登记的 U 盘"),
    "export unknown stick": Message("Nothing was written to an unregistered stick", "拒绝写入未登记的 U 盘"),
    "export cleared": Message("The last check passed what was to leave", "待发内容通过了最后检查"),
    "export held back": Message("The last check held something back", "最后检查拦下了一项内容"),
    "export started": Message("Began a return bundle", "开始写入回程包"),
    "export written": Message("Wrote a return bundle", "写入了回程包"),
    "export failed": Message("A return bundle failed", "回程包写入失败"),
    "export refused": Message("A return bundle was refused", "回程包被拒绝写入"),
    "receipt accepted": Message("Took in a receipt", "收到了回执"),
    "receipt rolled back": Message("A receipt showed that this side was rolled back", "回执表明本端曾被回滚"),
    "download done": Message("Took a file away", "下载或导出了文件"),
    "token-create done": Message("Made a token", "创建了令牌"),
    "token-revoke done": Message("Revoked a token", "撤销了令牌"),
    "token-use done": Message("A program used a token", "有程序使用了令牌"),
    "sign-in done": Message("Signed in", "登录"),
    "sign-in refused": Message("A sign-in was refused", "登录被拒绝"),
    "account-create done": Message("Made an account", "创建了账号"),
    "account-change done": Message("Changed an account", "更改了账号"),
    "account-password done": Message("Set a password", "设置了密码"),
    "account-sign-out done": Message(
        "Signed out an account that the directory dropped", "目录服务不再认可某账号，已令其退出"
    ),
    "group-create done": Message("Made a group", "创建了用户组"),
    "group-delete done": Message("Deleted a group", "删除了用户组"),
    "default-grade done": Message("Set their default grade", "设置了默认密级"),
    "source limited": Message("Limited a source", "限定了信息源的可见范围"),
    "source opened": Message("Opened a source to all", "向所有读者开放了信息源"),
    "stick registered": Message("Registered a stick", "登记了 U 盘"),
    "stick removed": Message("Removed a stick from the register", "取消登记了 U 盘"),
    "init keys made": Message("Made this portal's keys", "生成了本门户的密钥"),
    "trust enrolled": Message("Trusted a sender", "信任了发送方"),
    "trust removed": Message("Stopped trusting a sender", "不再信任某发送方"),
    "trust updated": Message("A sender's keys changed", "发送方的密钥已更新"),
    "trust key revoked": Message("Revoked a sender's key", "吊销了发送方的密钥"),
    "key revoked": Message("Revoked a key", "吊销了密钥"),
    "key root taken offline": Message("Took the root key offline", "将根密钥转为离线保管"),
    "key root key rotated": Message("Replaced the root key", "更换了根密钥"),
    "key signing key rotated": Message("Replaced the signing key", "更换了签名密钥"),
    "key age key rotated": Message("Replaced the encryption key", "更换了加密密钥"),
    "epoch begun": Message("Began a new epoch", "开始了新纪元"),
    "epoch adopted": Message("Adopted a sender's new epoch", "接受了发送方的新纪元"),
    "epoch dismissed": Message("Dismissed a fork", "忽略了分叉"),
    "backup made": Message("Made a backup", "做了备份"),
    "backup restored": Message("Restored a backup", "从备份恢复"),
    "backup confirmed": Message("Confirmed the restored portal", "确认了恢复后的门户"),
    "doctor repaired": Message("Mended stored files", "修复了存储的文件"),
    "doctor accepted loss": Message("Gave up damaged files", "放弃了损坏的文件"),
    "quarantine held": Message("Something was quarantined", "有内容被隔离"),
    "quarantine released": Message("Released something from quarantine", "放行了被隔离的内容"),
    "quarantine deleted": Message("Deleted something in quarantine", "删除了被隔离的内容"),
    "curate hidden": Message("Hid an article", "隐藏了文章"),
    "curate shown": Message("Showed an article again", "恢复显示了文章"),
    "curate split": Message("Split a story", "拆分了报道"),
    "curate merged": Message("Merged two stories", "合并了报道"),
    "curate event split": Message("Split an event", "拆分了事件"),
    "curate events merged": Message("Merged two events", "合并了事件"),
    "clock times corrected": Message("Times from a wrong clock were corrected", "更正了因时钟有误而错记的时间"),
    "import files mended": Message("Mended missing files from a stick", "用 U 盘修复了缺失的文件"),
    "source weighed": Message("Set a source's weight", "设置了信息源的权重"),
    "daily mail set": Message("Asked for the daily mail", "订阅了每日邮件"),
    "daily mail stopped": Message("Stopped the daily mail", "停发了每日邮件"),
    "daily mail sent": Message("Was sent the daily mail", "已向其发送每日邮件"),
    "digest draft written": Message("Wrote the digest's draft to a file", "导出了每日要情草稿"),
    "digest published": Message("Published the digest", "发布了每日要情"),
    "digest mailed": Message("Mailed the digest", "用邮件发送了每日要情"),
    "digest set up": Message("Changed the digest's settings", "修改了每日要情的设置"),
    "digest template set": Message("Set the digest's template", "设置了每日要情的模板"),
    "digest template removed": Message("Removed the digest's template", "删除了每日要情的模板"),
    "aliases changed": Message("Changed the aliases", "修改了别名"),
    "expire removed": Message("Removed old articles", "清理了过期文章"),
    "reindex finished": Message("Rebuilt the index", "重建了索引"),
    "database moved to PostgreSQL": Message("Moved the library to PostgreSQL", "将资料库迁至 PostgreSQL"),
}
_LABELS = {
    name: Message(en, zh)
    for name, en, zh in (
        ("account", "Account", "账号"),
        ("name", "Name", "名称"),
        ("source", "Source", "信息源"),
        ("issue", "Issue", "期号"),
        ("token", "Token", "令牌"),
        ("group", "Group", "用户组"),
        ("owner", "Owner", "所有者"),
        ("finding", "The scan found", "扫描发现"),
        ("reason", "Reason", "理由"),
        ("reasons", "Reasons", "理由"),
        ("notes", "Notes", "说明"),
        ("programs", "Programs", "程序"),
        ("files", "Other files", "其他文件"),
        ("counts", "Contents", "内容"),
        ("roles", "Roles", "角色"),
        ("groups", "Groups", "用户组"),
        ("because", "Because", "原因"),
        ("before", "Before", "更改前"),
        ("after", "After", "更改后"),
        ("stick", "Stick", "U 盘"),
        ("sender_name", "From", "来自"),
        ("full_name", "Full name", "姓名"),
        ("active", "May sign in", "允许登录"),
        ("members", "Members", "成员"),
        ("grade", "Grade", "密级"),
        ("state", "State", "状态"),
        ("url", "Article", "文章"),
        ("page", "Page", "页面"),
        ("query", "Asked for", "查询条件"),
        ("address", "Address", "地址"),
        ("addresses", "Addresses", "网址"),
        ("at", "At", "实际时间"),
        ("waited", "Waited as", "暂存编号"),
        ("path", "Path", "路径"),
        ("count", "Files in all", "文件总数"),
        ("changes", "Changes", "变动"),
        ("item", "Item", "条目"),
        ("records", "Records", "记录"),
        ("bundle", "Bundle", "摆渡包"),
        ("volume", "Volume", "分卷"),
        ("sender", "Sender's id", "发送方编号"),
        ("recipient", "Recipient's id", "接收方编号"),
        ("recipients", "Recipients", "接收方"),
        ("key", "Key", "密钥"),
        ("keys", "Keys", "密钥"),
        ("revoked", "Revoked keys", "已吊销的密钥"),
        ("fingerprint", "Fingerprint", "指纹"),
        ("fingerprints", "Fingerprints", "指纹"),
        ("epoch", "Epoch", "纪元"),
        ("export", "Export number", "导出序号"),
        ("kind", "Kind", "类型"),
        ("range", "Range of records", "记录范围"),
        ("sha256", "SHA-256", "SHA-256"),
        ("passage", "Passage", "段落编号"),
        ("authorised", "Authorised", "已授权"),
        ("had_left", "Had left", "此前已发出"),
        ("by_command", "By command", "由命令行提交"),
        ("made_at", "Backup of", "备份时间"),
        ("accounts", "Accounts", "账号"),
        ("limited", "Limited sources", "受限的信息源"),
        ("tokens_revoked", "Tokens revoked", "撤销的令牌数"),
        ("version", "Version", "版本"),
    )
}
_LEADING = list(_LABELS)[: list(_LABELS).index("stick")]
_BECAUSE = {
    "address": Message("it has the address of a limited source", "与受限的信息源地址相同"),
    "declared": Message("the outside declared it limited", "外网端声明其受限"),
    "restore": Message("the restored backup did not know it", "恢复所用的备份中没有它"),
    "unnamed": Message("its articles name no source", "其文章未注明信息源"),
}


def deed(action: str, outcome: str) -> Message:
    return _DEEDS.get(f"{action} {outcome}") or verbatim(f"{action}: {outcome}")


def facts(details: dict[str, Any]) -> Iterator[tuple[Message, Message, bool]]:
    """Each label and value, and whether it says what the entry is about. Those come first."""
    before, after = details.get("before"), details.get("after")
    if isinstance(before, dict) and isinstance(after, dict):
        changed = [name for name in after if before.get(name) != after[name]]
        details = details | {
            "before": {name: before.get(name) for name in changed},
            "after": {name: after[name] for name in changed},
        }
    for name in (*(name for name in _LABELS if name in details), *(name for name in details if name not in _LABELS)):
        if details[name] not in (None, "", [], {}, False):
            yield _LABELS.get(name) or verbatim(name), _value(name, details[name]), name in _LEADING


def _value(name: str, value: Any) -> Message:
    if isinstance(value, bool):
        return Message("yes", "是") if value else Message("no", "否")
    if isinstance(value, dict):
        if value.keys() == {"en", "zh"}:
            return Message(str(value["en"]), str(value["zh"]))
        if name in ("counts", "changes"):
            return counted(value)
        pairs = [
            (_LABELS.get(key) or verbatim(key), _value(key, part)) for key, part in value.items() if part is not None
        ]
        return Message("; ".join(f"{a.en}: {b.en}" for a, b in pairs), "；".join(f"{a.zh}：{b.zh}" for a, b in pairs))
    if isinstance(value, list):
        parts = [_value(name, part) for part in value]
        return Message(", ".join(part.en for part in parts) or "none", "、".join(part.zh for part in parts) or "无")
    text = str(value)
    if name in ("at", "made_at") and (when := moment_of(text)):
        return verbatim(f"{timezone.localtime(when):%Y-%m-%d %H:%M:%S}")
    if name == "roles" and text in tuple(Role):
        return Role(text).label
    return word_for(text) if name == "kind" else (name == "because" and _BECAUSE.get(text)) or verbatim(text)


def moment_of(text: str) -> datetime | None:
    """An entry that was tampered with must still be shown."""
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        return None
    return when if when.tzinfo and 1 < when.year < 9999 else None
