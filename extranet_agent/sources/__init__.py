"""The first gathering: mailboxes, feeds and searches give leads."""

__all__: list[str] = []
