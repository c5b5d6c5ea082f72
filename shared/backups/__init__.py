"""Backups of a home: dated folders that each hold everything, with a list of their files' hashes."""

__all__: list[str] = []
