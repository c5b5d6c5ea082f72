"""Starting the agent's exports afresh, as a restore must."""

from bundle_format.engine.lineage import begin_epoch
from extranet_agent.ferry.station import open_station
from shared.home import Home


def start_new_epoch(home: Home) -> int:
    """Returns the new epoch. The next export is a full one, which each portal's administrator must adopt."""
    with open_station(home) as station:
        return begin_epoch(station)
