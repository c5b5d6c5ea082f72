"""Choosing the search services that keywords go to."""

from dataclasses import dataclass

from extranet_agent.operations.agent import Agent
from extranet_agent.polling.providers import available, provider_named, settings_to_enable
from extranet_agent.settings.sources import Sources
from extranet_agent.store import audit
from extranet_agent.store.database import transaction
from shared.messages import Message


@dataclass(frozen=True)
class ShownProvider:
    name: str
    enabled: bool
    terms: Message


def listing(agent: Agent) -> list[ShownProvider]:
    settings = agent.home.settings(Sources)
    return [ShownProvider(name, name in settings.providers, one.terms) for name, one in available(settings).items()]


def terms(agent: Agent, name: str, url: str = "") -> Message:
    """What to agree to before `enable`. Raises SourceError when it is unknown or has no usable address."""
    settings = agent.home.settings(Sources)
    return provider_named(name, settings.model_copy(update=settings_to_enable(name, url.strip(), settings))).terms


def enable(agent: Agent, name: str, url: str = "") -> None:
    with transaction(agent.db):
        terms(agent, name, url)
        agent.home.write_settings(Sources.section, settings_to_enable(name, url.strip(), agent.home.settings(Sources)))
        audit.record(agent.db, "provider-enable", "done", name=name)


def disable(agent: Agent, name: str) -> None:
    with transaction(agent.db):
        settings = agent.home.settings(Sources)
        if name not in settings.providers:
            provider_named(name, settings)
        agent.home.write_settings(Sources.section, {"providers": [one for one in settings.providers if one != name]})
        audit.record(agent.db, "provider-disable", "done", name=name)
