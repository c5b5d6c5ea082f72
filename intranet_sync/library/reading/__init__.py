"""Every way of finding and reading what the library holds."""

__all__: list[str] = []
