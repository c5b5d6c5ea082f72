"""What would leave, in words. Owner, approver and operator all read this same account of it."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request, Wish
from intranet_sync.outbound.grades import grade_named
from intranet_sync.outbound.scan.spellings import from_punycode
from intranet_sync.settings.outbound import Outbound
from shared.messages import Message, verbatim
from shared.text.decoding import OFFICE_ENCODINGS

Fact = tuple[Message, Message]

TYPE_LABELS = {
    "text": Message("text", "正文"),
    "pictures": Message("pictures", "图片"),
    "attachments": Message("attachments", "附件"),
}


def joined(messages: Iterable[Message], between: str = " ") -> Message:
    listed = list(messages)
    return Message(between.join(one.en for one in listed), between.join(one.zh for one in listed))


def facts_of(payload: Request | Release, settings: Outbound) -> list[Fact]:
    """Every field that has a value, but the random id and the count of revisions."""
    if isinstance(payload, Release):
        parcel = payload.parcel
        facts = [(Message("Title", "标题"), verbatim(parcel.title)), (Message("Note", "正文"), verbatim(parcel.note))]
        for file in parcel.files:
            size = Message(f"{file.size:,} bytes", f"{file.size:,} 字节")
            about = (verbatim(file.name), size, verbatim(f"SHA-256 {file.blob}"))
            facts.append((Message("File", "文件"), joined(about, " · ")))
    elif payload.wish:
        facts = _wish_facts(payload.wish)
    else:
        return []
    facts.append((Message("Grade", "密级"), grade_named(payload.grade, settings).label))
    return [(label, value) for label, value in facts if value.en]


def describe(payload: Request | Release, settings: Outbound) -> Message:
    """A heading, then a fact a line. Later lines of a note are set off, so that none can pass for another record."""
    if isinstance(payload, Release):
        lines = [Message(f"Release {payload.release[:8]}", f"外发 {payload.release[:8]}")]
    else:
        short = payload.request[:8]
        headings = {
            "active": Message(f"Request {short}", f"采集请求 {short}"),
            "paused": Message(f"Pause request {short}", f"暂停采集请求 {short}"),
            "ended": Message(f"End request {short}", f"结束采集请求 {short}"),
        }
        lines = [headings[payload.state]]
    for label, value in facts_of(payload, settings):
        en, zh = ("\n      | ".join(text.splitlines()) for text in (value.en, value.zh))
        lines.append(Message(f"    {label.en}: {en}", f"    {label.zh}：{zh}"))
    return joined(lines, "\n")


def _decoded(address: str) -> str:
    """Nobody can judge %E4%BA%BA. Empty for an address that reads as it stands."""
    for encoding in OFFICE_ENCODINGS:
        with suppress(UnicodeDecodeError):
            plain = from_punycode(unquote(unquote(address, encoding, "strict"), encoding))
            return "".join(filter(str.isprintable, plain)) if plain != address else ""
    return ""


def _wish_facts(wish: Wish) -> list[Fact]:
    def listed(values: Iterable[object], between: str = " · ") -> Message:
        return verbatim(between.join(map(str, values)))

    ways = [Message("search providers", "搜索服务")] * wish.search + [
        Message("a Google Alert", "Google 快讯")
    ] * wish.alert
    days, hours = wish.max_age_days, wish.every_hours
    return [
        (Message("All of", "包含全部"), listed(wish.all_terms)),
        (Message("Any of", "包含任一"), listed(wish.any_terms)),
        (Message("None of", "不包含"), listed(wish.none_terms)),
        (Message("Phrases", "完整短语"), listed(wish.phrases)),
        (Message("Terms go to", "检索词发往"), joined(ways, " · ")),
        (
            Message("Fetch once", "抓取一次") if wish.once else Message("Follow", "跟踪网址"),
            listed(wish.addresses, "\n"),
        ),
        (Message("Which reads", "网址解码后"), listed(filter(None, map(_decoded, wish.addresses)), "\n")),
        (Message("Source ids", "信息源编号"), listed(wish.sources)),
        (Message("Bring", "采集内容"), joined((TYPE_LABELS[name] for name in wish.types), " · ")),
        (Message("No older than", "时效"), Message(f"{days} days", f"{days} 天内") if days else verbatim("")),
        (Message("Until", "截止日期"), verbatim(str(wish.ends or ""))),
        (Message("Update every", "更新间隔"), Message(f"{hours} h", f"{hours} 小时") if hours else verbatim("")),
        (Message("Update at", "更新时刻"), listed(f"{hour:02}:00" for hour in wish.at_hours)),
        (Message("Time zone", "时区"), verbatim(wish.zone)),
    ]
