"""The ferry's tables, and the outgoing log."""

__all__: list[str] = []
