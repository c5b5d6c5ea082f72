"""The settings that both sides' [ferry] sections share."""

from shared.settings import Section, setting


class Packing(Section):
    parity_percent: int = setting(
        5,
        "How much of a volume may rot on the stick and still be repaired. 0 writes no parity.",
        "分卷在 U 盘上损坏多少仍可修复（百分比）。0 表示不写纠错数据。",
        ge=0,
        le=100,
    )
    volume_mib: int = setting(
        64,
        "The size of a volume before compression. Each is imported, or lost, by itself.",
        "每个分卷压缩前的大小。各分卷独立导入，损坏时互不影响。",
        ge=1,
        le=1000,
    )
