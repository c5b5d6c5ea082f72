"""Finding the article in a page: its body, its particulars, and what stands in its way."""

__all__: list[str] = []
