"""gapferry kit ..."""

__all__: list[str] = []
