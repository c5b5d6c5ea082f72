"""The register of sources: add, change, remove, try, import and export."""

__all__: list[str] = []
