"""Every command of `gapferry portal`."""

from gapferry.cli.portal import audit, backup, doctor, ferry, quarantine, search, serve, source, upkeep, user

COMMANDS = [
    audit.app,
    backup.app,
    doctor.app,
    ferry.app,
    quarantine.app,
    search.app,
    serve.app,
    source.app,
    upkeep.app,
    user.app,
]
