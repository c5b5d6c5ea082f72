"""Queries that every page asks, turned into SQL once. Django takes ten times longer to write one than it takes to run.

Only the SQL is kept, never an answer, so nothing here can be stale.
"""

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache
from typing import Any, Generic, NoReturn, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

from intranet_sync.library.models.staging import sees_staged

_Row = TypeVar("_Row", bound=Model)
_NUMBERS = object()


def given() -> RawSQL:
    """Stands for the numbers that a statement is run with: `filter(id__in=given())`."""
    is_sqlite = connection.vendor == "sqlite"
    return RawSQL("SELECT value FROM json_each(%s)" if is_sqlite else "SELECT unnest(%s::int8[])", [_NUMBERS])


class Statement(Generic[_Row]):
    def __init__(self, query: QuerySet[_Row, Any]) -> None:
        self._model = query.model
        try:
            self._sql, self._values = query.query.sql_with_params()
        except EmptyResultSet:
            self._sql, self._values = "", ()

    def rows(self, numbers: Collection[int] = ()) -> list[tuple[Any, ...]]:
        """As the database gives them, so ask only for numbers and text."""
        if not self._sql:
            return []
        with connection.cursor() as cursor:
            cursor.execute(self._sql, self._filled(numbers))
            return list(cursor.fetchall())

    def objects(self, numbers: Collection[int] = ()) -> list[_Row]:
        return list(self._model._base_manager.raw(self._sql, self._filled(numbers))) if self._sql else []

    def _filled(self, numbers: Collection[int]) -> list[Any]:
        listed = str(list(numbers)) if connection.vendor == "sqlite" else list(numbers)
        return [listed if value is _NUMBERS else value for value in self._values]


def statement(query: Callable[..., QuerySet[_Row, Any]], *arguments: Hashable) -> Statement[_Row]:
    """`query(*arguments)` must depend on nothing else: not on the time, nor on what the database holds."""
    return _statement(connection.vendor, sees_staged(), query, arguments)


@lru_cache(maxsize=4096)
def _statement(
    vendor: str, staged: bool, query: Callable[..., QuerySet[Any, Any]], arguments: tuple[Hashable, ...]
) -> Statement[Any]:
    with connection.execute_wrapper(_refuse):
        return Statement(query(*arguments))


def _refuse(*query: object) -> NoReturn:
    raise AssertionError("A statement that is kept may not be made from what the database holds now.")
