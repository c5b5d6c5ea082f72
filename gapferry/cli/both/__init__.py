"""The commands that both sides have. Each side builds them around its own station."""

__all__: list[str] = []
