"""The checks of `doctor` that are the same on both sides."""

__all__: list[str] = []
