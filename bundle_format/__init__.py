"""Bundles as files and bytes, with no database and no network. Private."""

__all__: list[str] = []
