"""What a BODEDLET runs, and the facade that it is given."""

__all__: list[str] = []
