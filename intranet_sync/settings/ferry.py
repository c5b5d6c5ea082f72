"""When the portal expects a ferry; and whether, and how, it writes return bundles."""

from bundle_format.settings import Packing
from shared.settings import setting


class Ferry(Packing):
    section = "ferry"

    one_way: bool = setting(
        False,
        "Switch the return trip off: nothing is written to a stick from inside, not even a receipt.",
        "关闭回程：内网端不向 U 盘写入任何内容，包括回执。",
    )
    late_after_hours: float = setting(
        0,
        "Tell readers that a ferry is late after this long without one. 0 goes by the days on which ferries have come.",
        "超过此时长（小时）没有摆渡，即提示读者摆渡逾期。0 表示按以往的摆渡日期推算。",
        ge=0,
    )
