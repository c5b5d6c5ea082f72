"""Passwords and tokens: written and deleted, never shown."""

from extranet_agent import secrets
from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit, sources
from extranet_agent.store.database import transaction

MAX_TYPED_BYTES = 4 * secrets.MAX_SECRET_BYTES


def names(agent: Agent) -> list[str]:
    return secrets.names(agent.home)


def listing(agent: Agent) -> dict[str, list[str]]:
    """Each name, with the sources that use it."""
    found: dict[str, list[str]] = {name: [] for name in names(agent)}
    for source in sources.all_sources(agent.db):
        for name in source.secret_names() & found.keys():
            found[name].append(source.name)
    return found


def users(agent: Agent, name: str) -> list[str]:
    """The names of the sources that would fail without it. Ask before removing one that has any."""
    return [source.name for source in sources.using_secret(agent.db, name)]


def store(agent: Agent, name: str, value: str) -> None:
    """A source that failed for want of it is polled again at once. Raises InputError."""
    with transaction(agent.db):
        # A pasted code often brings a space along, and Windows' echo adds one.
        secrets.put(agent.home, name, value.strip())
        for source in sources.using_secret(agent.db, name):
            sources.retry_soon(agent.db, source.id)
        audit.record(agent.db, "secret-set", "done", name=name.lower())


def remove(agent: Agent, name: str) -> None:
    with transaction(agent.db):
        secrets.remove(agent.home, name)
        audit.record(agent.db, "secret-remove", "done", name=name.lower())
