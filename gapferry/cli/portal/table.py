"""Every command of `gapferry portal`."""

from gapferry.cli.portal import (
    audit,
    backup,
    doctor,
    ferry,
    quarantine,
    read_files,
    search,
    serve,
    source,
    upkeep,
    user,
)

COMMANDS = [
    audit.app,
    backup.app,
    doctor.app,
    ferry.app,
    quarantine.app,
    read_files.app,
    search.app,
    serve.app,
    source.app,
    upkeep.app,
    user.app,
]
