"""The pages of the return trip."""

__all__: list[str] = []
