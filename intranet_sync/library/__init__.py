"""What the portal holds, and every way of finding it. The web pages build on this."""

__all__: list[str] = []
