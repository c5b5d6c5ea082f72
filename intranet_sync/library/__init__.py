"""What the portal holds, and how it is found."""

__all__: list[str] = []
