"""What can be said of a clock that no time server sets."""

from datetime import UTC, datetime, timedelta

EARLIEST = datetime(2020, 1, 1, tzinfo=UTC)
"""No right clock has shown an earlier time to Gapferry."""
SLACK = timedelta(days=1)
"""How far two right clocks may differ, if one has the wrong zone."""
LEAP = timedelta(days=270)
"""A step this long is likelier a wrong year than a pause in the work."""
