"""How the agent's own web pages are served. They listen on loopback only."""

from shared.settings import Section, setting


class Console(Section):
    section = "console"

    port: int = setting(
        8090, "The port to listen on, on this machine only.", "监听的端口，仅限本机访问。", ge=0, le=65535
    )
    stick_folders: tuple[str, ...] = setting(
        (),
        "Folders that are offered beside the sticks that are found. A relative path starts at the home.",
        "除检测到的 U 盘外，还会列出的文件夹。相对路径从数据目录算起。",
    )
    gather_seconds: float = setting(
        180.0,
        "How long the ferry button waits for newly requested pages. The rest goes on the next stick.",
        "点击摆渡按钮后，等待采集新请求内容的最长时间。未完成的部分随下次摆渡送达。",
        ge=0,
        le=3600,
    )
    session_hours: int = setting(12, "Hours until one must sign in again.", "登录的有效小时数。", ge=1, le=720)
