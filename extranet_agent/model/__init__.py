"""The values that the agent's parts pass to one another."""

__all__: list[str] = []
