"""Starting the portal's return bundles afresh, as a restore must."""

from bundle_format.engine.lineage import begin_epoch
from intranet_sync.ledger.station import station_of
from shared.home import Home


def start_new_epoch(home: Home, actor: str | None = None) -> int:
    """For a restored and opened portal. Returns the new epoch, which each agent's operator must adopt."""
    # Restore imports this module before Django is set up.
    from intranet_sync.outbound.submissions import reopen_releases

    reopen_releases()
    return begin_epoch(station_of(home, actor))
