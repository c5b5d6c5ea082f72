"""gapferry portal doctor"""

from gapferry.cli.both.doctor import Doctor, doctor_command


def _load() -> Doctor:
    from intranet_sync.operations import doctor

    return doctor


app = doctor_command("portal", _load)
