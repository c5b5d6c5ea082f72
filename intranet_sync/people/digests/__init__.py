"""The digest: the office's numbered one-page issue. It holds only articles that are open to every reader."""

__all__: list[str] = []
