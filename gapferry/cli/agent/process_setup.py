"""What a gathering process sets up around its work: the log file, and a clean stop."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared.home import Home


@contextmanager
def log_file(home: "Home", name: str) -> Iterator[None]:
    """Each command has a file of its own, because Windows cannot rotate one that another process holds."""
    from logging.handlers import RotatingFileHandler

    from extranet_agent.settings.schedule import Scheduling

    settings = home.settings(Scheduling)
    (home.path / "logs").mkdir(exist_ok=True)
    handler = RotatingFileHandler(
        home.path / "logs" / f"{name}.log",
        maxBytes=settings.log_bytes,
        backupCount=settings.log_files,
        encoding="utf-8",
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    # Ours alone: libraries log whole addresses, which may hold tokens.
    logger = logging.getLogger("extranet_agent")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


@contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """Ctrl-C or a service manager sets the event. A second signal ends the process at once, which is safe too."""
    stop = threading.Event()

    def on_signal(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # Not from here: the interrupted thread may hold the event's lock.
        threading.Thread(target=stop.set).start()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    before = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
