"""What the agent does with each lead."""

from typing import Annotated

from pydantic import Field

from shared.settings import Section, setting

Hours = tuple[Annotated[float, Field(ge=0, le=100_000)], ...]
RecheckHours = tuple[Annotated[float, Field(ge=1, le=100_000)], ...]

MIN_STORIES = 4
"""A line counts as a site's boilerplate once this many of its distinct stories have held it."""


class Gathering(Section):
    section = "gathering"

    concurrency: int = setting(48, "How many leads are worked on at once.", "同时处理的线索数。", ge=1, le=512)
    processes: int = setting(
        0,
        "Processes that extract articles. 0: one a core, up to four.",
        "提取文章的进程数。0 表示每核一个，最多四个。",
        ge=0,
        le=60,
    )
    retry_hours: Hours = setting(
        (0.25, 1, 6, 24, 48, 96),
        "The waits before each further try at a page that could not be had.",
        "页面抓取失败后，每次重试前等待的小时数。",
    )
    recheck_hours: RecheckHours = setting(
        (1, 6, 24, 72, 168),
        "How long after it was gathered an article is checked for changes. Empty: never.",
        "文章采集后第几个小时检查其是否有改动。留空则不检查。",
    )
    recheck_max_age_days: int = setting(
        30,
        "An article published longer ago is not checked for changes.",
        "发布时间早于此天数的文章不再检查改动。",
        ge=0,
        le=36_500,
    )
    max_pages: int = setting(20, "The most pages of one article.", "一篇文章最多抓取的页数。", ge=1)
    max_pictures: int = setting(40, "The most pictures of one article.", "一篇文章最多抓取的图片数。", ge=0, le=200)
    max_attachments: int = setting(
        20, "The most attachments of one article.", "一篇文章最多抓取的附件数。", ge=0, le=200
    )
    max_article_bytes: int = setting(
        100_000_000,
        "The most bytes of pictures and attachments in one article.",
        "一篇文章的图片和附件的总字节数上限。",
        ge=1024,
    )
    keep_days: int = setting(
        90,
        "How long quarantined files, and leads that were dropped or given up, are kept.",
        "隔离的文件以及被丢弃或放弃的线索保留的天数。",
        ge=1,
        le=36_500,
    )
