"""The outside half: gathers from the web and writes bundles. Private."""

__all__: list[str] = []
