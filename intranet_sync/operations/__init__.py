"""What a person can do with a portal as a whole. Each package below has the operations on its own subject."""

__all__: list[str] = []
