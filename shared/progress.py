"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (done, total) as long work advances."""


def unwatched(done: int, total: int) -> None:
    """The `Progress` of work that nobody follows."""
