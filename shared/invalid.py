"""Why a typed value was refused. Pydantic's own sentences are for programmers, and in English alone."""

from typing import TYPE_CHECKING

from shared.messages import Message

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_LIST = Message('it must be a list, such as ["a", "b"]', '应为列表，如 ["a", "b"]')
_NUMBER = Message("it must be a number", "应为数字")
_TABLE = Message('it must be a table, such as { name = "value" }', '应为表，如 { name = "value" }')
_BY_TYPE = {
    "tuple": _LIST,
    "list": _LIST,
    "set": _LIST,
    "frozen": _LIST,
    "dict": _TABLE,
    "model": _TABLE,
    "float": _NUMBER,
    "finite": _NUMBER,
    "int": Message("it must be a whole number", "应为整数"),
    "bool": Message("it must be true or false", "应为 true 或 false"),
    "date": Message("it must be a date, such as 2027-03-31", "应为日期，如 2027-03-31"),
}
_BOUNDS = (
    ("max_length", "the most is {}", "上限为 {}"),
    ("le", "the most is {}", "上限为 {}"),
    ("ge", "the least is {}", "下限为 {}"),
    ("lt", "it must be less than {}", "应小于 {}"),
    ("gt", "it must be more than {}", "应大于 {}"),
)


class Invalid(ValueError):
    """For a validator to raise, with its own cause."""

    def __init__(self, cause: Message) -> None:
        super().__init__(cause.en)
        self.cause = cause


def cause_of(fault: "ErrorDetails") -> Message:
    """Part of a sentence, with no full stop. It never repeats the value, which may be a password."""
    kind, context = fault["type"], fault.get("ctx", {})
    if isinstance(error := context.get("error"), Invalid):
        return Message(error.cause.en.rstrip("."), error.cause.zh.rstrip("。"))
    if choices := context.get("expected"):
        return Message(f"choose from {choices}", f"可选值：{choices.replace(' or ', ', ')}")
    for name, en, zh in _BOUNDS:
        if name in context:
            return Message(en.format(context[name]), zh.format(context[name]))
    if (least := context.get("min_length", 1)) > 1:
        return Message(f"it needs at least {least}", f"至少需要 {least} 个")
    if kind in ("missing", "too_short", "string_too_short"):
        return Message("it is empty", "不能为空")
    if kind == "string_type":
        return Message('it must be text in "straight quotes"', "应为用英文引号括起的文字")
    return _BY_TYPE.get(kind.partition("_")[0]) or Message(
        "it holds something that is not allowed there", "含有不允许的内容"
    )
