"""What may leave: requests and releases."""

__all__: list[str] = []
