"""gapferry agent doctor"""

from gapferry.cli.both.doctor import Doctor, doctor_command


def _load() -> Doctor:
    from extranet_agent.operations import doctor

    return doctor


app = doctor_command("agent", _load)
