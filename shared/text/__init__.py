"""Text as both sides compare it: `normalising.normalise` and `segmenting.words`."""

__all__: list[str] = []
