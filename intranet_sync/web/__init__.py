"""The web pages."""

__all__: list[str] = []
