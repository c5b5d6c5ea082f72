"""The fields that are worth a table beside an article."""

from collections.abc import Sequence

from extranet_agent.extraction.templates.model import Column, Fields
from shared.notices.data_fields import bare, is_junk, is_prose

MAX_VALUES = 20
MAX_CHARACTERS = 500


def facts_of(fields: Fields, columns: Sequence[Column], title: str, body: str) -> Fields:
    """Those that cross. One without a label goes when it only repeats the article, or another field."""
    bare_body = bare(body)
    crossing = [
        column
        for column in columns
        if column.crosses
        and (values := fields.get(column.name, ())[:MAX_VALUES])
        and not is_junk(column.name, values)
        and not (column.labelled and is_prose(column.name, values, body, bare_body))
    ]
    told = bare(title, body, *(value for column in crossing if column.labelled for value in fields[column.name]))
    facts = {}
    for column in crossing:
        values = fields[column.name][:MAX_VALUES]
        new = sum(len(value) for value in values if bare(value) not in told)
        if column.labelled or 2 * new > sum(map(len, values)):
            facts[column.name] = tuple(map(_shortened, values))
            told += bare(*values)
    return facts


def _shortened(value: str) -> str:
    return value if len(value) <= MAX_CHARACTERS else value[: MAX_CHARACTERS - 1] + "…"
