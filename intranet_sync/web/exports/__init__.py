"""Files that readers take away."""

__all__: list[str] = []
