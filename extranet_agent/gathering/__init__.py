"""From sources to the log: polling, the work on each lead, and the schedule."""

__all__: list[str] = []
