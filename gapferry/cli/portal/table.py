"""Every command of `gapferry portal`."""

from gapferry.cli.portal import (
    audit,
    backup,
    digest,
    doctor,
    ferry,
    quarantine,
    read_files,
    screen,
    search,
    serve,
    source,
    stick,
    upkeep,
    user,
)

COMMANDS = [
    audit.app,
    backup.app,
    digest.app,
    doctor.app,
    ferry.app,
    quarantine.app,
    read_files.app,
    screen.app,
    search.app,
    serve.app,
    source.app,
    stick.app,
    upkeep.app,
    user.app,
]
