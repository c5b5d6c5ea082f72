"""Page filters: small models that judge a page, fused by and, or and not."""

__all__: list[str] = []
