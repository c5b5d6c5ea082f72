"""Whether, and how, the portal writes return bundles."""

from bundle_format.settings import Packing
from shared.settings import setting


class Ferry(Packing):
    section = "ferry"

    one_way: bool = setting(
        False,
        "Switch the return trip off: nothing is written to a stick from inside, not even a receipt.",
        "关闭回程：内网端不向 U 盘写入任何内容，包括回执。",
    )
