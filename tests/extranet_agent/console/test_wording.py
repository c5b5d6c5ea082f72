"""The console names buttons and plain times, where the terminal names commands and cron lines."""

import ast
import re
from pathlib import Path

import pytest
from django.utils import translation

from extranet_agent.console.buttons import with_buttons
from extranet_agent.console.schedules import from_form, in_words
from extranet_agent.fetching.policy import private_address_refusal
from shared.messages import Message

AGENT = Path(__file__).parents[3] / "extranet_agent"
# Only commands that have no page say these, or only an administrator can act on them.
NOT_FOR_THE_CLERK = ("filters", "templates", "workers", "recording", "buttons")


def written(text):
    return "".join(part.value if isinstance(part, ast.Constant) else "X" for part in getattr(text, "values", [text]))


def messages_naming_a_command():
    for path in AGENT.rglob("*.py"):
        if not {path.stem, path.parent.name} & set(NOT_FOR_THE_CLERK):
            for call in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Message" and len(call.args) == 2:
                    texts = [*map(written, call.args)]
                    if re.search("`gapferry| --[a-z]", texts[0]):
                        yield Message(*texts)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_no_message_of_the_agent_names_a_command_or_flag(language):
    with translation.override(language):
        shown = [with_buttons(message) for message in messages_naming_a_command()]
    assert len(shown) > 15
    assert [text for text in shown if re.search("gapferry|--[a-z]", text)] == []


def test_a_setting_becomes_a_link_and_outside_text_stays_text():
    with translation.override("zh-hans"):
        shown = with_buttons(private_address_refusal("<i>").message)
    assert shown.startswith("&lt;i&gt;") and shown.endswith(
        '请将其加入<a href="/settings/#allow_hosts">“设置 › 允许的内部主机”</a>。'
    )


@pytest.mark.parametrize(
    ("schedule", "english", "chinese"),
    [
        ("90m", "Every 90 minutes", "每 90 分钟"),
        ("daily", "Every day", "每天"),
        ("0 8,14 * * *", "Every day at 08:00, 14:00", "每天 08:00、14:00"),
        (from_form("at 7", "9:05"), "Every Sunday at 09:05", "每周日 09:05"),
        ("0 8 1 * *", "By the cron line 0 8 1 * *", "按 cron 表达式 0 8 1 * *"),
    ],
)
def test_schedules_in_plain_words(schedule, english, chinese):
    assert in_words(schedule) == Message(english, chinese)
