"""Everything that a person can do with an agent. Each function owns its lock, transaction and audit entry."""

__all__: list[str] = []
