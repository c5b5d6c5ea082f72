"""The point-and-click script editor."""

__all__: list[str] = []
