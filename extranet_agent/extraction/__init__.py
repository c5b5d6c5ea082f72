"""What a fetched page holds: article, template fields and filter decisions."""

__all__: list[str] = []
