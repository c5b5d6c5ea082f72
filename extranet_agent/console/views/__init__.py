"""The console's pages, a module for each subject."""

__all__: list[str] = []
