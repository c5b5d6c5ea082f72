"""The portal's audit log."""

__all__: list[str] = []
