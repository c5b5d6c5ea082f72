"""The first gathering: mailboxes, feeds, lists and searches give leads."""

__all__: list[str] = []
