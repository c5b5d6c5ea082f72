"""A job gives a result: visit a lead's page, extract it, and fetch its files. No key and no database."""

__all__: list[str] = []
