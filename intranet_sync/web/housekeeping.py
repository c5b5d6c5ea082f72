"""The serving portal's background threads, in which the library catches up."""

import logging
import threading
import time

from django.db import Error, connection

from shared.errors import GapferryError
from shared.home import Home

logger = logging.getLogger(__name__)

_WORK_SECONDS = 0.5
# Longer than SQLite's longest sleep, so that whoever waits to write gets a turn.
_YIELD_SECONDS = 0.25
_REST_SECONDS = 600
_GLANCE_SECONDS = 2


def start(home: Home) -> None:
    """Each step is a transaction, so the thread may end with the process."""
    threading.Thread(target=_keep_house, args=(home,), name="housekeeping", daemon=True).start()
    threading.Thread(target=_make_left_writes, name="left writes", daemon=True).start()


def _make_left_writes() -> None:
    """Those of a web process that died."""
    from intranet_sync.people.deferred_writes import catch_up

    while True:
        catch_up()
        time.sleep(_GLANCE_SECONDS)


def _keep_house(home: Home) -> None:
    from intranet_sync.library.events.placing import place_waiting
    from intranet_sync.library.upkeep.catching_up import heal_times, upgrade_index

    while True:
        try:
            while not upgrade_index(seconds=_WORK_SECONDS):
                time.sleep(_YIELD_SECONDS)
            heal_times()
            place_waiting(home)
        except (Error, GapferryError):
            logger.exception("the library could not catch up, and will try again")
        finally:
            connection.close()
        time.sleep(_REST_SECONDS)
