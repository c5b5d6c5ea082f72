"""How the agent writes sticks, and how long it keeps what has crossed."""

from bundle_format.settings import Packing
from shared.settings import setting


class Ferry(Packing):
    section = "ferry"

    encrypt: bool = setting(
        True,
        "Encrypt each volume to the portals and to this agent. Turn it off only where sticks must be inspected.",
        "将每个分卷加密给各门户和本采集端。仅在必须检查 U 盘内容的单位才关闭。",
    )
    one_way: bool = setting(
        False,
        "No stick ever comes back from inside, so pruning goes by age alone and not by receipts.",
        "内网端不会送回任何 U 盘，因此清理只按时间，不看回执。",
    )
    keep_days: int = setting(
        180,
        "Pruning spares every article that was logged within this many days.",
        "在此天数之内记入日志的文章不会被清理。",
        ge=0,
        le=36_500,
    )
