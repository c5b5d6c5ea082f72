"""gapferry agent doctor"""

from bundle_format.commands.doctor import Doctor, doctor_command


def _load() -> Doctor:
    from extranet_agent import doctor

    return doctor


app = doctor_command("agent", _load)
