"""What the agent does with a portal's requests and releases."""

from typing import ClassVar

from shared.settings import Section, setting


class Returns(Section):
    section: ClassVar[str] = "returns"

    max_sources: int = setting(
        200,
        "How many sources one portal's requests may have at work.",
        "一个门户的请求最多可同时使用的信息源数。",
        ge=0,
    )
    max_leads_a_day: int = setting(
        500,
        "How many new pages one request may bring in a day. `agent lead` lists the rest as not wanted.",
        "一个请求每天最多采集的新网页数。超出的部分在 `agent lead` 中列为不需要。",
        ge=1,
    )
    outbox: str = setting(
        "outbox",
        "The folder that releases land in. A relative path counts from the home.",
        "外发内容存放的文件夹。相对路径以数据目录为起点。",
        min_length=1,
    )
    hook_url: str = setting(
        "",
        "Each release is also posted to this address. Empty: releases only land in the outbox.",
        "每份外发内容还会以 POST 方式发送到此地址。留空则只存入发件箱。",
        pattern=r"^(https?://\S+)?$",
    )
    hook_secret: str = setting(
        "",
        "The name of a stored secret, which is sent to the hook as a bearer token.",
        "已保存密钥的名称，该密钥将作为 Bearer 令牌发送给上述地址。",
    )
