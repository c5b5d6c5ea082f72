"""The ferry's tables, the outgoing logs, and the agents that they are for."""

__all__: list[str] = []
