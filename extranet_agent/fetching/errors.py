"""Why something could not be fetched. Messages name the host alone, because a whole address may hold a token."""

from typing import ClassVar

from shared.errors import GapferryError
from shared.messages import Message


class FetchError(GapferryError):
    """A request failed. It may work later, unless `lasting`."""

    lasting: ClassVar[bool] = False


class AddressRefused(FetchError):
    """The address policy forbids it, or it is no web address."""

    lasting = True


class RobotsRefused(FetchError):
    lasting = True


class TooLarge(FetchError):
    lasting = True


class WrongCharset(FetchError):
    def __init__(self, encoding: str) -> None:
        super().__init__(
            Message(
                f"The text is unreadable: the site labels it {encoding}, which it is not. "
                "Set the source's charset to the true one (often gbk, big5 or utf-8), then try again.",
                f"文字是乱码：网站标注的编码是 {encoding}，与实际不符。"
                "请把信息源的字符编码（charset）设为实际编码（常见的有 gbk、big5、utf-8），然后重试。",
            )
        )


class Unreachable(FetchError):
    """No name, no connection, no secure channel, or a broken reply."""


class UnknownIssuer(Unreachable):
    """The server's certificates lead to no trusted authority. It may have left one out."""


class TimedOut(Unreachable):
    pass


class HostBusy(FetchError):
    """The host is being left alone, so nothing was sent."""

    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(
            Message(
                f"{host} asked for a pause or has stopped answering. It will be tried again later.",
                f"{host} 要求暂缓访问或已停止响应，稍后将重试。",
            )
        )
        self.seconds = seconds


class StatusError(FetchError):
    """The site answered with an error."""

    def __init__(self, host: str, status: int, retry_after_seconds: float = 0) -> None:
        if status in (404, 410):
            cause = Message("There is no such page; check the address.", "该页面不存在，请检查地址。")
        elif status in (429, 503):
            cause = Message("The site is busy; try later.", "网站繁忙，请稍后再试。")
        elif status >= 500:
            cause = Message("The site has a fault; try later.", "网站出现故障，请稍后再试。")
        else:
            cause = Message(
                "The site refused; it may need cookies or another user_agent.",
                "网站拒绝访问，可能需要 Cookie 或更换 user_agent。",
            )
        super().__init__(Message(f"{host} answered HTTP {status}.", f"{host} 返回 HTTP {status}。") + cause)
        self.status = status
        self.gone = status in (404, 410)
        self.retry_after_seconds = retry_after_seconds


class Challenged(StatusError):
    """The error came with a script, which may set the cookie that the site wants."""


class BrowserUnavailable(FetchError):
    """Chromium is missing, switched off or would not start."""


class Hindered(FetchError):
    """Nothing can be fetched just now, through no fault of the site's."""


class Stopped(Hindered):
    """The agent is stopping."""

    def __init__(self) -> None:
        super().__init__(Message("The agent was stopped.", "采集端已停止。"))
