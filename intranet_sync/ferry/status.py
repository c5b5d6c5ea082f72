"""How the ferry stands, for the status command and the portal's pages."""

from dataclasses import dataclass
from datetime import UTC, datetime

from bundle_format import ranges
from bundle_format.engine.notes import Arrival
from bundle_format.engine.standing import Standing, standings
from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.ledger.station import station_of
from shared.clocks import SLACK
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class FerryStatus:
    agents: list[Standing]
    one_way: bool

    @property
    def gaps(self) -> list[list[int]]:
        """[first, last] pairs, of all agents together."""
        return [gap for agent in self.agents for gap in ranges.inclusive(agent.gaps)]

    @property
    def latest_crossing(self) -> datetime | None:
        # The sender's clock may run ahead of ours.
        arrived = (agent.latest_taken for agent in self.agents if agent.latest_taken)
        return max((min(latest.sent_at, believed_time(latest)) for latest in arrived), default=None)

    @property
    def warnings(self) -> list[Message]:
        return [warning for agent in self.agents for warning in agent.warnings]


def ferry_status(home: Home) -> FerryStatus:
    return FerryStatus(standings(station_of(home)), is_one_way(home))


def arrivals(home: Home) -> list[Arrival]:
    """Every signed bundle that has been seen here, the latest first."""
    return sorted(Arrival.every(station_of(home).store), key=believed_time, reverse=True)


def believed_time(arrival: Arrival) -> datetime:
    """The sender's, if ours cannot have been right."""
    latest = datetime.now(UTC) + SLACK
    is_wrong = not arrival.sent_at - SLACK <= arrival.seen_at <= latest
    return arrival.sent_at if is_wrong and arrival.sent_at <= latest else arrival.seen_at
