"""Alert mails and newsletters, from a server or from files."""

__all__: list[str] = []
