"""What the portal holds, and every way of finding it."""

__all__: list[str] = []
