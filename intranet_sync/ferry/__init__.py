"""Bundles in and out of the portal."""

__all__: list[str] = []
