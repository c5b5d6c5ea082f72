"""gapferry portal doctor"""

from bundle_format.commands.doctor import Doctor, doctor_command


def _load() -> Doctor:
    from intranet_sync import doctor

    return doctor


app = doctor_command("portal", _load)
