"""Accounts and roles, and each person's marks and briefing."""

__all__: list[str] = []
