"""Feeds, sitemaps and subscription lists."""

__all__: list[str] = []
