"""Full-text search in Chinese and English, alike on SQLite and PostgreSQL."""

__all__: list[str] = []
