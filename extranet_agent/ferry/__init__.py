"""The agent's end of the ferry: its station, and what it does with what arrives."""

__all__: list[str] = []
