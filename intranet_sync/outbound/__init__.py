"""The rules by which requests and releases leave, and the scan. It has no pages."""

__all__: list[str] = []
