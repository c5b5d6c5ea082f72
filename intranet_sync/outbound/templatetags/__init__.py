"""What the return trip adds to the portal's own pages."""

__all__: list[str] = []
