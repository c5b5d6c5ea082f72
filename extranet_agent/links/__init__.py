"""What a link's text alone tells: its target behind a wrapper, and whether it acts on an account."""

__all__: list[str] = []
