"""Every view, address, template and export, and the server. It has no tables."""

__all__: list[str] = []
