"""Template detection: the fields of detail pages, and the records and next page of a list, with no selector written."""

__all__: list[str] = []
