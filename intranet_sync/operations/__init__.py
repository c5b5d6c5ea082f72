"""Everything that a person can do with a portal as a whole: set it up, examine it, back it up."""

__all__: list[str] = []
