"""Where the portal keeps its rows."""

from shared.settings import Section, setting


class Database(Section):
    section = "database"

    url: str = setting(
        "",
        "Empty for SQLite in the home, or postgresql://USER:PASSWORD@HOST:PORT/NAME.",
        "留空表示使用数据目录中的 SQLite；或填写 postgresql://USER:PASSWORD@HOST:PORT/NAME。",
        pattern=r"^(postgres(ql)?://.+)?$",
    )
