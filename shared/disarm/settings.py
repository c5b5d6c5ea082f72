"""The limits of the security check."""

from shared.settings import Section, setting


class Disarming(Section):
    section = "disarming"

    max_megapixels: float = setting(
        50, "A larger picture is quarantined.", "像素数（百万）超过此值的图片将被隔离。", gt=0
    )
    max_picture_width: int = setting(2000, "A wider picture is scaled down.", "宽度超过此值的图片将被缩小。", ge=100)
    max_file_megabytes: int = setting(
        100, "A larger picture or attachment is not opened.", "大于此值（MB）的图片或附件不予打开。", ge=1, le=256
    )
    max_archive_members: int = setting(
        200,
        "An archive with more files, those of inner archives included, is quarantined.",
        "文件数（含内层压缩包中的文件）超过此值的压缩包将被隔离。",
        ge=1,
        le=1000,
    )
    max_unpacked_megabytes: int = setting(
        200, "An archive that unpacks to more is quarantined.", "解压后大于此值（MB）的压缩包将被隔离。", ge=1, le=256
    )
    timeout_seconds: float = setting(60, "The time allowed for checking one file.", "检查单个文件的时限。", gt=0)
    memory_megabytes: int = setting(
        1024, "The memory allowed for checking one file.", "检查单个文件可用的内存（MB）。", ge=256
    )
    clamd: str = setting(
        "",
        "ClamAV's daemon, as a socket path or HOST:PORT. While it is set and unreachable, nothing is admitted.",
        "ClamAV 守护进程的套接字路径或 HOST:PORT。设置后若无法连接，则不接收任何内容。",
    )
    clamd_max_megabytes: int = setting(
        25,
        "The daemon's MaxFileSize. It calls a larger file clean without scanning it, so such a file is quarantined.",
        "守护进程的 MaxFileSize（MB）。更大的文件它不扫描即报告正常，因此这类文件将被隔离。",
        ge=1,
    )
