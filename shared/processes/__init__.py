"""Work in child processes."""

__all__: list[str] = []
