"""Both sides have this section."""

from shared.disarm.settings import Disarming

__all__ = ["Disarming"]
