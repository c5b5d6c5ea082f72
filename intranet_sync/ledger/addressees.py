"""The agents that things leave for, and how far each thing has come."""

from typing import Literal

from bundle_format.engine.notes import Sending
from bundle_format.engine.planning import nobody_trusted
from bundle_format.engine.receipts import acknowledged
from bundle_format.peers import Peer
from intranet_sync.ledger.one_way import require_return_trip
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.ledger.station import station_of
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message

Stage = Literal["absent", "waiting", "written", "acknowledged"]


def addressees(home: Home, wanted: str | None = None) -> list[Peer]:
    """Every trusted agent, or the one named. Raises FerryError when there is none, or on a one-way site."""
    require_return_trip(home)
    peers = station_of(home).peers
    if not (found := [peers.find(wanted)] if wanted else list(peers)):
        raise nobody_trusted("portal")
    return found


def addressee(home: Home, wanted: str | None) -> str:
    """The id of the one agent that is meant. Raises GapferryError."""
    found = addressees(home, wanted)
    if len(found) > 1:
        names = ", ".join(peer.label for peer in found)
        raise InputError(Message(f"Say which agent this is for: {names}.", f"请指定发往哪个采集端：{names}。"))
    return found[0].id


def stage_of(home: Home, agent_id: str, item: str) -> Stage:
    """How far an item's newest record has come on its way to an agent."""
    station, sequence = station_of(home), OutgoingLog(agent_id).sequence_of(item)
    if sequence is None:
        return "absent"
    if any(lo < sequence <= hi for lo, hi in acknowledged(station, agent_id)):
        return "acknowledged"
    return "written" if sequence <= Sending.of(station.store, agent_id).last_hi else "waiting"
