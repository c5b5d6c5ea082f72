"""Answers that take a walk over the whole library, kept until it next changes.

In a large library that walk takes seconds. There, readers get the last answer while one thread finds the next.
"""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from typing import Any, Generic, ParamSpec, TypeVar, cast

from django.db import connection

from intranet_sync.library.models import Article
from intranet_sync.library.transactions import mark

_LARGE_LIBRARY = 20_000

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def remembered(count: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
    """The arguments must say all that the answer depends on, such as what the reader may see."""
    memory: _Memory[_Answer] = _memory(connection.settings_dict["NAME"], count, arguments)
    return memory.answer(mark("generation"))


def until_changed(most: int) -> Callable[[Callable[_Arguments, _Answer]], Callable[_Arguments, _Answer]]:
    """Keeps a function's `most` latest answers, none of which is ever stale. Do not change what it returns.

    After a change, one thread finds each answer again while the others that want it wait.
    """

    def keeping(find: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
        @lru_cache(maxsize=most)
        def memory(database: str, *arguments: Any, **named: Any) -> _Memory[_Answer]:
            return _Memory(partial(find, *arguments, **named))

        @wraps(find)
        def kept(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Answer:
            # A transaction may have changes of its own, and must not wait for a thread while it holds the database.
            if connection.in_atomic_block:
                return find(*arguments, **named)
            key: tuple[Any, ...] = (connection.settings_dict["NAME"], *arguments)
            return memory(*key, **cast("dict[str, Any]", named)).count_once(mark("generation"))

        return kept

    return keeping


class _Memory(Generic[_Answer]):
    def __init__(self, count: Callable[[], _Answer]) -> None:
        self._count = count
        self._known: tuple[str, _Answer] | None = None
        self._counting = threading.Lock()

    def answer(self, generation: str) -> _Answer:
        known = self._known
        if known and known[0] == generation:
            return known[1]
        if known and Article.objects.values("id")[_LARGE_LIBRARY:].exists():
            if not self._counting.locked():
                threading.Thread(target=self._count_aside, args=(generation,), name="counting", daemon=True).start()
            return known[1]
        return self.count_once(generation)

    def count_once(self, generation: str) -> _Answer:
        with self._counting:
            if not self._known or self._known[0] != generation:
                self._known = generation, self._count()
            return self._known[1]

    def _count_aside(self, generation: str) -> None:
        try:
            self.count_once(generation)
        finally:
            connection.close()


@lru_cache(maxsize=512)
def _memory(database: str, count: Callable[..., _Answer], arguments: tuple[Hashable, ...]) -> _Memory[_Answer]:
    return _Memory(lambda: count(*arguments))
