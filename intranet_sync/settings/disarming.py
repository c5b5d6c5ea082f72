"""Both sides have this section."""

from shared.disarm.settings import Disarming as Disarming
