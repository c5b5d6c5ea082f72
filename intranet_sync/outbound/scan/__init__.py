"""The search for sensitive content in whatever is to leave."""

__all__: list[str] = []
