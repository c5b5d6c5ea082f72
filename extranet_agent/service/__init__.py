"""`agent run`: gathering, exporting and pruning on their schedules, for months."""

__all__: list[str] = []
