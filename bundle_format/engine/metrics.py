"""How the ferry stands, as metrics."""

from collections.abc import Iterable
from datetime import UTC, datetime

from bundle_format.engine.standing import Standing
from bundle_format.ranges import Ranges
from shared.metrics import Gauges


def add_ferry(gauges: Gauges, standings: Iterable[Standing]) -> None:
    for standing in standings:
        figures = [
            ("ferry_gaps", "Runs of records that never arrived from the peer.", len(standing.gaps)),
            ("ferry_missing_records", "Records in those gaps.", _size(standing.gaps)),
            ("ferry_unacknowledged_records", "Records sent and in no receipt yet.", _size(standing.unacknowledged)),
            ("ferry_quarantined_bundles", "Bundles that wait for `epoch adopt`.", len(standing.quarantined)),
        ]
        if latest := standing.latest:
            age = _seconds_since(min(latest.sent_at, latest.seen_at))
            figures.append(("ferry_age_seconds", "Age of the newest bundle from the peer.", age))
        if sent := standing.last_sent:
            figures.append(("export_age_seconds", "Time since the last export to it.", _seconds_since(sent.sent_at)))
        for name, meaning, value in figures:
            gauges.add(name, meaning, value, peer=standing.peer.statement.name, id=standing.peer.id[:8])


def _size(spans: Ranges) -> int:
    return sum(hi - lo for lo, hi in spans)


def _seconds_since(moment: datetime) -> int:
    return max(0, int((datetime.now(UTC) - moment).total_seconds()))
