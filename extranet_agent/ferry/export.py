"""Writing the agent's log to a stick, for every portal that it trusts."""

from pathlib import Path

from bundle_format.engine.planning import nobody_trusted, plan_export
from bundle_format.engine.sending import Exported, Options, send
from bundle_format.head import Kind
from extranet_agent.ferry.station import open_station
from extranet_agent.settings.ferry import Ferry
from shared.home import Home
from shared.progress import Progress


def export(
    home: Home,
    media: Path,
    *,
    kind: Kind | None = None,
    since: int | None = None,
    most_bytes: int | None = None,
    progress: Progress | None = None,
) -> Exported:
    """One bundle. If it is not `complete`, a plain export to another stick carries on. Raises FerryError."""
    settings = home.settings(Ferry)
    with open_station(home) as station, station.lock():
        if not (logs := station.logs()):
            raise nobody_trusted("agent")
        [(log, portals)] = logs
        options = Options.of(settings, encrypt=settings.encrypt, most_bytes=most_bytes)
        return send(station, plan_export(station, log, portals, kind, since), media, options, progress)
