"""How the agent asks the web for things."""

from shared.settings import Section, setting


class Fetching(Section):
    section = "fetching"

    allow_hosts: tuple[str, ...] = setting(
        (),
        "Hosts that may be fetched although their address is private: names, *.domain, addresses or networks "
        "(10.1.0.0/16). A name or address may carry a port.",
        "地址为内网地址但仍允许抓取的主机：主机名、*.域名、IP 地址或网段（10.1.0.0/16）。主机名和地址可带端口。",
    )
    host_delay_seconds: float = setting(
        1.0, "The least time between two requests to one host.", "对同一主机两次请求之间的最短间隔。", ge=0, le=600
    )
    host_connections: int = setting(
        2, "The most requests under way to one host.", "对同一主机同时进行的请求数上限。", ge=1, le=32
    )
    timeout_seconds: float = setting(
        60.0, "The deadline for one whole request, with its redirects.", "单次请求（含重定向）的总时限。", gt=0, le=3600
    )
    max_page_bytes: int = setting(
        16_000_000, "The largest page or feed, after decompression.", "网页或订阅源解压后的大小上限。", ge=1024
    )
    max_file_bytes: int = setting(
        50_000_000, "The largest picture, PDF or attachment.", "图片、PDF 或附件的大小上限。", ge=1024
    )
    max_redirects: int = setting(
        10, "The most redirects and refreshes followed.", "最多跟随的重定向和刷新次数。", ge=0, le=50
    )
    obey_robots: bool = setting(True, "Follow each site's robots.txt.", "遵守各网站的 robots.txt。")
    robots_exempt_hosts: tuple[str, ...] = setting(
        (),
        "Hosts whose owners let you gather whatever their robots.txt says.",
        "已获网站所有者许可、无需遵守其 robots.txt 的主机。",
    )
    user_agent: str = setting(
        "Mozilla/5.0 (compatible; Gapferry/1.0)",
        "How the agent names itself to sites.",
        "采集端向网站表明的身份。",
        pattern=r"^[ -~]+$",
    )
    proxy: str = setting(
        "",
        "An HTTP proxy, as http://host:port. Proxy variables in the environment are ignored.",
        "HTTP 代理，写作 http://主机:端口。环境变量中的代理设置不起作用。",
        pattern=r"^(https?://\S+)?$",
    )
    ca_files: tuple[str, ...] = setting(
        (),
        "PEM files of further authorities or missing intermediate certificates to trust.",
        "额外信任的证书颁发机构或网站缺少的中间证书（PEM 文件）。",
    )
    legacy_tls_hosts: tuple[str, ...] = setting(
        (),
        "Hosts that offer only TLS 1.0 or 1.1, or short keys. Their certificates are still verified.",
        "只提供浏览器已弃用的 TLS 1.0、1.1 或短密钥的主机。其证书仍会被验证。",
    )
    use_browser: bool = setting(
        True,
        "Open a page in Chromium when it is empty without scripts.",
        "网页不运行脚本就没有内容时，用 Chromium 打开。",
    )
    browser_path: str = setting(
        "", "Chromium, Chrome or Edge. Empty: look for one.", "Chromium、Chrome 或 Edge 的路径。留空则自动查找。"
    )
    browser_sandbox: bool = setting(
        True,
        "Keep Chromium's own sandbox on. It is always off for root, for whom Chromium has none.",
        "启用 Chromium 自带的沙箱。以 root 运行时 Chromium 不支持沙箱，此项无效。",
    )
