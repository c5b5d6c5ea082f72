"""The agent's web pages."""

__all__: list[str] = []
