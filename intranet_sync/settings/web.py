"""How the portal is served, and to whom."""

from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import field_validator

from shared.invalid import Invalid
from shared.messages import Message
from shared.settings import Section, setting


class Web(Section):
    section = "web"

    open_reading: bool = setting(
        False,
        "Let visitors read and search without an account. Limited sources stay closed to them.",
        "允许访客不登录即可阅读和搜索。受限的信息源仍对其关闭。",
    )
    site_name: str = setting(
        "Gapferry", "The name at the top of every page.", "显示在每个页面顶部的名称。", min_length=1, max_length=60
    )
    host: str = setting(
        "127.0.0.1",
        "The address to listen on. 0.0.0.0 lets other computers connect.",
        "监听的地址。填 0.0.0.0 则允许其他计算机访问。",
        min_length=1,
    )
    port: int = setting(8080, "The port to listen on.", "监听的端口。", ge=0, le=65535)
    public_url: str = setting(
        "",
        "The address that readers type, such as https://news.office.example. With https, the portal expects a "
        "TLS proxy in front of it and sends its cookies over TLS only.",
        "读者访问门户所用的地址，如 https://news.office.example。以 https 开头时，门户须置于 TLS 代理之后，"
        "且只通过 TLS 发送 Cookie。",
        pattern=r"^(https?://([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?/?)?$",
    )
    trusted_proxy: str = setting(
        "127.0.0.1",
        "With public_url set, the one address whose X-Forwarded-For and X-Forwarded-Proto headers are believed.",
        "设置 public_url 后，只采信来自此地址的 X-Forwarded-For 和 X-Forwarded-Proto 请求头。",
        min_length=1,
    )
    processes: int = setting(
        0,
        "Web processes. 0 means one for each core, at least two and at most four.",
        "Web 进程数。0 表示每个处理器核心一个，最少 2 个，最多 4 个。",
        ge=0,
        le=60,
    )
    threads: int = setting(8, "Requests that one process serves at once.", "每个进程同时处理的请求数。", ge=1, le=256)
    time_zone: str = setting(
        "",
        "The zone that pages show times in, such as Asia/Shanghai. Empty for this machine's.",
        "页面显示时间所用的时区，如 Asia/Shanghai。留空表示使用本机时区。",
    )
    stick_folders: tuple[str, ...] = setting(
        (),
        "Folders that the Ferry page offers beside the sticks it finds, such as a mount point in a container. "
        "A relative path starts at the home.",
        "除检测到的 U 盘外，“摆渡”页面还会列出的文件夹，如容器中的挂载点。相对路径从主目录算起。",
    )
    session_days: int = setting(14, "Days until a reader must sign in again.", "登录的有效天数。", ge=1, le=365)
    sign_in_attempts: int = setting(
        5,
        "Wrong passwords for one name from one computer before it must wait. Four times as many from all "
        "computers, or ten times as many for all names, do the same.",
        "同一计算机对同一用户名连续输错密码多少次后须等待。"
        "所有计算机合计达到 4 倍，或所有用户名合计达到 10 倍时同样如此。",
        ge=1,
        le=1000,
    )
    sign_in_wait_minutes: int = setting(
        15, "How long a wrong password counts.", "输错密码的记录保留多少分钟。", ge=1, le=1440
    )

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return name and ZoneInfo(name).key
        except (LookupError, OSError) as error:
            raise Invalid(Message("there is no such time zone", "没有这个时区")) from error

    @property
    def public_host(self) -> str:
        host = urlsplit(self.public_url).hostname or ""
        return f"[{host}]" if ":" in host else host

    @property
    def behind_tls(self) -> bool:
        return self.public_url.startswith("https:")
