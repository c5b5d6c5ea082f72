"""What each kind of record carries inside its envelope."""

__all__: list[str] = []
