"""The fields that are worth a table beside an article."""

from collections.abc import Container

from extranet_agent.extraction.templates.model import Fields

MAX_VALUES = 20
MAX_CHARACTERS = 500


def facts_of(fields: Fields, labelled: Container[str], title: str, body: str) -> Fields:
    """Labelled fields stay. The others go when they only repeat the article, or another field."""
    told = "".join([title, body, *(value for name in fields if name in labelled for value in fields[name])])
    told = "".join(told.split())
    facts = {}
    for name, values in fields.items():
        bare = ["".join(value.split()) for value in values]
        if name in labelled or 2 * sum(len(value) for value in bare if value not in told) > sum(map(len, bare)):
            facts[name] = tuple(_shortened(value) for value in values[:MAX_VALUES])
            told += "".join(bare[:MAX_VALUES])
    return facts


def _shortened(value: str) -> str:
    return value if len(value) <= MAX_CHARACTERS else value[: MAX_CHARACTERS - 1] + "…"
