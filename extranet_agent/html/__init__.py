"""One parse of a page, and what any reader of it needs: metadata and regions."""

__all__: list[str] = []
