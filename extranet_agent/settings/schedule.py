"""What `agent run` does by itself, and when."""

from pydantic import field_validator

from extranet_agent.settings.due_times import parse_schedule
from shared.errors import InputError
from shared.invalid import Invalid
from shared.settings import Section, setting


class Scheduling(Section):
    section = "schedule"

    sources: str = setting(
        "1h",
        "When to poll a source that has no schedule of its own: an interval such as 30m, or a cron line.",
        "未单独设置计划的信息源何时轮询：时间间隔（如 30m）或 cron 表达式。",
        min_length=1,
    )
    export: str = setting(
        "",
        "When to export: an interval such as 1d, or a cron line in this machine's time. Empty: never.",
        "何时导出：时间间隔（如 1d）或按本机时间的 cron 表达式。留空则不定时导出。",
    )
    export_to: str = setting(
        "",
        "The folder for scheduled exports. Empty: the known stick that is plugged in.",
        "定时导出的目标目录。留空则导出到已插入的已登记 U 盘。",
    )
    export_on_insert: bool = setting(
        True,
        "Export when a stick made known by `agent stick add` is plugged in.",
        "插入经 `agent stick add` 登记的 U 盘时自动导出。",
    )
    prune: str = setting("1d", "When to prune old data. Empty: never.", "何时清理旧数据。留空则不清理。")
    log_bytes: int = setting(
        5_000_000, "The size at which the log file is rotated.", "日志文件达到此大小时轮换。", ge=1024
    )
    log_files: int = setting(5, "How many rotated log files are kept.", "保留的旧日志文件数。", ge=1)

    @field_validator("sources", "export", "prune")
    @classmethod
    def _is_schedule(cls, text: str) -> str:
        try:
            if text:
                parse_schedule(text)
        except InputError as error:
            raise Invalid(error.message) from error
        return text
