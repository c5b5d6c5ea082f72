"""What may leave the office."""

from typing import Annotated

from pydantic import Field

from shared.settings import Section, setting

_Grade = Annotated[str, Field(pattern=r"^[^/]*[^/\s][^/]*(/[^/]+)?$", max_length=80)]


class Outbound(Section):
    section = "outbound"

    grades: tuple[_Grade, ...] = setting(
        ("public/公开", "internal/内部", "secret/秘密"),
        "The grades, least sensitive first, each as English name/Chinese name.",
        "密级列表，从低到高排列，每项写作 英文名/中文名。",
        min_length=1,
    )
    ceiling: str = setting(
        "",
        "The highest grade that may leave. Empty: only the lowest.",
        "允许外发的最高密级。留空则只允许最低一级。",
    )
    sensitive_terms: tuple[str, ...] = setting(
        (),
        "Words that must never leave, such as project names. A comma parts two of them.",
        "一律不得外发的词语，如项目代号。逗号或顿号视为分隔符。",
    )
    inside_domains: tuple[str, ...] = setting(
        (),
        "The office's own domains. No name under one of them leaves.",
        "本单位的内网域名。其下的任何名称都不得外发。",
    )
    ordinary_names: tuple[str, ...] = setting(
        ("admin", "administrator", "approver", "auditor", "operator", "reader"),
        "Account names that identify nobody, and so may occur in a search term or address.",
        "不指向具体个人的账号名，允许出现在检索词或网址中。",
    )
    allow_pictures: bool = setting(
        False,
        "Let pictures leave, alone or inside documents. They are read by OCR, and always go to review.",
        "允许图片（包括文档中的图片）外发。图片经 OCR 识别，且一律须由审批员复核。",
    )
    max_file_megabytes: int = setting(
        25,
        "The largest file that can be submitted for release.",
        "可提交外发的单个文件的大小上限（MB）。",
        ge=1,
        le=100,
    )
