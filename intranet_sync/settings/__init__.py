"""Every section of the portal's settings.toml, with its defaults."""

__all__: list[str] = []
