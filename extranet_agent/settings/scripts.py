"""The bounds of one run of a browser script."""

from shared.settings import Section, setting


class Scripts(Section):
    section = "scripts"

    max_pages: int = setting(2000, "The most pages that one run opens.", "单次运行最多打开的页面数。", ge=1)
    max_depth: int = setting(
        30,
        "How deeply pages may open other pages. A next-page step that comes last adds no depth.",
        "页面逐层打开其他页面的最大层数。位于最后的翻页步骤不增加层数。",
        ge=1,
        le=60,
    )
    max_seconds: float = setting(3600.0, "The longest that one run may take.", "单次运行的最长时间。", gt=0)
    max_rows: int = setting(200_000, "The most rows and leads from one run.", "单次运行最多产生的行数和线索数。", ge=1)
    max_recording_bytes: int = setting(
        2_000_000_000, "The most that one run may download.", "单次运行的下载总量上限。", ge=1024
    )
    settle_seconds: float = setting(
        15.0,
        "How long to wait for a loaded page's own requests before reading it, and for a WAIT that names no time.",
        "页面加载后等待其自身请求完成的最长时间，也是未指定时间的 WAIT 的等待时间。",
        gt=0,
        le=600,
    )
