"""The digest's pages."""

__all__: list[str] = []
