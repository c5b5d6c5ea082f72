"""Saves many new rows. On SQLite, `bulk_create` spends several times as long preparing them as writing them."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, JSONField, Model


def insert_rows(unsaved: Iterable[Model]) -> None:
    """Of one model, inside `writing()`. Each is given its id."""
    rows, connection = list(unsaved), connections[DEFAULT_DB_ALIAS]
    if not rows:
        return
    model = type(rows[0])
    if connection.vendor != "sqlite":
        model._base_manager.bulk_create(rows)
        return
    table, fields = model._meta.db_table, model._meta.concrete_fields
    with connection.cursor() as cursor:
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        for number, row in enumerate(rows, cursor.fetchone()[0] + 1):
            row.pk = number
        columns: list[Iterable[Any]] = []
        for field in fields:
            values = list(map(attrgetter(field.attname), rows))
            if isinstance(field, DateTimeField | JSONField):
                values = [None if value is None else field.get_db_prep_save(value, connection) for value in values]
            columns.append(values)
        names = ", ".join(f'"{field.column}"' for field in fields)
        statement = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
        cursor.executemany(statement, list(zip(*columns, strict=True)))
