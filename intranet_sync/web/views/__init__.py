"""One module for each group of pages."""

__all__: list[str] = []
