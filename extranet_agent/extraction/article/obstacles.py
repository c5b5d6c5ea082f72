"""Pages that stand in an article's place."""

from enum import StrEnum

from shared.messages import Message


class Obstacle(StrEnum):
    CONSENT = "consent"
    CAPTCHA = "captcha"
    LOGIN = "login"
    NOT_FOUND = "not-found"
    SCRIPT_SHELL = "script-shell"
    EMPTY = "empty"

    @property
    def reason(self) -> Message:
        return _REASONS[self]


_REASONS = {
    Obstacle.CONSENT: Message(
        "The site asked for consent to cookies in place of the article.", "网站要求同意使用 Cookie，未显示文章。"
    ),
    Obstacle.CAPTCHA: Message(
        "The site blocked the visit or asked for proof of a human visitor.", "网站拦截了访问，或要求进行人机验证。"
    ),
    Obstacle.LOGIN: Message("The site asked for a login or a subscription.", "网站要求登录或订阅。"),
    Obstacle.NOT_FOUND: Message("The site says that the page does not exist.", "网站提示该页面不存在。"),
    Obstacle.SCRIPT_SHELL: Message(
        "The page is empty until a browser runs its scripts.", "页面须由浏览器运行脚本后才有内容。"
    ),
    Obstacle.EMPTY: Message("The page holds no article.", "页面中没有文章内容。"),
}
