"""The settings that a clerk may need, and so has a form for. The rest stay with the administrator."""

from extranet_agent.settings.console import Console
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.schedule import Scheduling
from extranet_agent.settings.sources import Sources
from shared.messages import Message
from shared.settings import Section

EDITABLE: tuple[tuple[type[Section], str, Message], ...] = (
    (Scheduling, "sources", Message("Usual schedule", "默认采集计划")),
    (Sources, "zone", Message("Time zone", "时区")),
    (Console, "stick_folders", Message("Folders that count as sticks", "视作 U 盘的文件夹")),
    (Fetching, "allow_hosts", Message("Allowed private hosts", "允许的内部主机")),
    (Fetching, "proxy", Message("Proxy", "代理")),
    (Fetching, "host_delay_seconds", Message("Pause between requests (seconds)", "请求间隔（秒）")),
    (Fetching, "timeout_seconds", Message("Time limit (seconds)", "请求时限（秒）")),
    (Fetching, "user_agent", Message("User agent", "浏览器标识")),
    (Fetching, "robots_exempt_hosts", Message("Hosts exempt from robots.txt", "不受 robots.txt 限制的主机")),
    (Fetching, "legacy_tls_hosts", Message("Hosts with legacy TLS", "使用旧式 TLS 的主机")),
)
