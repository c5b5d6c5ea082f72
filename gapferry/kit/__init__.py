"""Offline installation kits: building, signing and checking them."""

__all__: list[str] = []
