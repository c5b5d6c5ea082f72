"""Every section of the agent's settings.toml, with its defaults."""

__all__: list[str] = []
