"""What is derived from the articles: the search index and the stories."""

__all__: list[str] = []
