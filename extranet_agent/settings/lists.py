"""How list pages are followed."""

from typing import ClassVar

from shared.settings import Section, setting


class Lists(Section):
    section: ClassVar[str] = "lists"

    first_pages: int = setting(
        5,
        "How many pages of a list are read the first time, unless the source sets its own depth.",
        "首次采集列表时读取的页数（信息源自行设置了深度的除外）。",
        ge=1,
        le=1000,
    )
    catch_up_pages: int = setting(
        50,
        "The most pages that a later poll reads while it looks for records that it knows.",
        "以后每次采集时，为找到已知记录最多读取的页数。",
        ge=1,
        le=1000,
    )
    measure_in_browser: bool = setting(
        True,
        "Use widths and heights from Chromium, if it is installed, when learning a template. No site is contacted.",
        "学习模板时，如已安装 Chromium，则使用其给出的宽度和高度。此过程不访问任何网站。",
    )
    learning_seconds: float = setting(
        120.0,
        "How long learning one site's templates and reading its fields may take, for every 200 pages.",
        "学习一个网站的模板并读取其字段的时限（秒），按每 200 个页面计。",
        gt=0,
        le=3600,
    )
