"""The agent's SQLite database."""

__all__: list[str] = []
