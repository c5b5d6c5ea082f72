"""What both sides need. Only `shared.hashtrie` is public."""

__all__: list[str] = []
