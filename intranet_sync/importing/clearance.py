"""The last check of each record before it leaves."""

from dataclasses import dataclass

from bundle_format.records import Record
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Clearance:
    allowed: bool
    description: Message
    """What the operator is shown: all that the record says or, if it is not allowed, why."""


def clear(home: Home, agent_id: str, record: Record) -> Clearance:
    """Asked about every record but the receipt, at the preview and again just before packing."""
    return Clearance(False, Message(f"Nobody approved {record.item}.", f"{record.item} 未经批准。"))
