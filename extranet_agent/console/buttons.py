"""Messages as the console shows them: with its buttons and settings in place of commands, flags and files."""

import re

from django import template
from django.utils.safestring import SafeString

from extranet_agent.console.setting_fields import EDITABLE
from shared.messages import Message
from shared.web.buttons import link_to, naming_buttons
from shared.web.responses import said

register = template.Library()

_PHRASES = {
    r"Check them with `agent source test`": "Look at them with Preview",
    r"`agent source test` ?": "“预览”",
    r"add --kind keyword": "use `gapferry agent keyword`",
    r"加上 --kind keyword": "使用 `gapferry agent keyword`",
    r"with --kind sitemap": "and set its kind to Sitemap",
    r"用 --kind sitemap ?": "把类型设为“站点地图”来",
    r"Edit it with --ends": "Change its Last day",
    r"用 --ends 修改": "修改其“截止日期”",
    r"edit the source with --secret NAME": "choose it under the source's Secret",
    r"用 --secret 名称 修改该信息源": "在该信息源的“密钥”一栏选择它",
    r"Copy the portal's identity\.json here, and run": "Use",
    r"portal。请把 portal 的 identity\.json 复制过来，并运行": "门户。请使用",
    r" \(\w{8}\)\. See `gapferry agent source edit`": ". See `gapferry agent source edit`",
}
_NAMES = "|".join(name for _, name, _ in EDITABLE if "_" in name or name == "proxy")
_SETTING = re.compile(
    rf"({_NAMES}) under \[\w+\](?: in settings\.toml)?|(?: settings\.toml 中)? ?\[\w+\] 中?的 ({_NAMES})"
)


@register.filter
def with_buttons(message: Message | str | None) -> SafeString:
    text = said(message) if isinstance(message, Message) else str(message or "")
    for phrase, reworded in _PHRASES.items():
        text = re.sub(phrase, reworded, text)
    return SafeString(_SETTING.sub(_setting_link, naming_buttons(text, "agent")))


def _setting_link(found: re.Match[str]) -> str:
    name = found[1] or found[2]
    label = next(label for _, known, label in EDITABLE if known == name)
    return link_to(f"/settings/#{name}", Message(f"Settings › {label.en}", f"设置 › {label.zh}"))
