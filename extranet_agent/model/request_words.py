"""The states of requests and releases, in words."""

from shared.messages import Message

STATE_WORDS = {
    "active": Message("active", "已生效"),
    "delivering": Message("delivering", "正在送达"),
    "fetched": Message("fetched", "已抓取"),
    "partly failed": Message("partly failed", "部分失败"),
    "failed": Message("failed", "失败"),
    "paused": Message("paused", "已暂停"),
    "expired": Message("expired", "已到期"),
    "ended": Message("ended", "已结束"),
    "received": Message("received", "已收到"),
    "in-outbox": Message("in the outbox", "已进入发件箱"),
    "passed-on": Message("passed on", "已转发"),
}
