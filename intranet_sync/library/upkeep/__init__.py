"""Looking after the library: curation, expiry, reindexing and moving it."""

__all__: list[str] = []
