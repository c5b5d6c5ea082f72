"""Groups articles into stories: fingerprints find candidates, and a check of the texts decides."""

__all__: list[str] = []
