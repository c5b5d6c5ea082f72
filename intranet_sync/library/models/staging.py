"""Hides the rows that an import has written ahead, so that a volume of any size appears by one small write.

A mark holds the first staged id, and ids only rise. Code inside `writing()` sees staged rows, since a limit or a merge
must reach them too. No other query does, unless it is raw SQL or uses `_base_manager`. A ruling that weighs what the
operator saw turns that off with `seeing_staged(False)`.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import FullResultSet
from django.db import models
from django.db.models.sql import Query

STAGED_ARTICLES = "articles staged from"

_Row = TypeVar("_Row", bound=models.Model)


class _Thread(threading.local):
    sees_staged = False


_thread = _Thread()


@contextmanager
def seeing_staged(sees: bool = True) -> Iterator[None]:
    before, _thread.sees_staged = _thread.sees_staged, sees
    try:
        yield
    finally:
        _thread.sees_staged = before


def sees_staged() -> bool:
    return _thread.sees_staged


def first_staged_sql(mark: str = STAGED_ARTICLES) -> str:
    """Above every id while nothing is staged. It is read with the rows, so that no query sees half a volume."""
    return f"coalesce((SELECT CAST(value AS bigint) FROM library_mark WHERE name = '{mark}'), {1 << 62})"


class _NotStaged(models.Lookup):  # type: ignore[type-arg]
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if _thread.sees_staged:
            raise FullResultSet
        column, values = compiler.compile(self.lhs)
        # With the sum, no planner takes this for a range worth scanning.
        return f"{column} + 0 < {first_staged_sql(self.rhs)}", values


@cache
def _unstaged(model: type[models.Model], column: str, mark: str) -> Query:
    """Copying a query is much quicker than filtering one."""
    return models.QuerySet(model).filter(_NotStaged(models.F(column), mark)).query


class Unstaged(models.Manager[_Row]):
    """The default manager of each table that is staged."""

    column, mark = "article", STAGED_ARTICLES

    def get_queryset(self) -> models.QuerySet[_Row]:
        query = _unstaged(self.model, self.column, self.mark).chain()
        return models.QuerySet(self.model, query, self._db, self._hints)  # type: ignore[attr-defined]


class UnstagedArticles(Unstaged[_Row]):
    column = "id"
