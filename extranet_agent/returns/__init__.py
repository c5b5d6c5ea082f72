"""What return bundles bring: requests to gather for, and releases to pass on."""

__all__: list[str] = []
