"""Changing settings.toml from a page."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from extranet_agent.model.source import parse_zone
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.due_times import parse_schedule
from extranet_agent.store import audit
from shared.errors import InputError
from shared.messages import Message
from shared.settings import Section


def change(agent: Agent, changes: Mapping[type[Section], Mapping[str, Any]]) -> None:
    """None returns a setting to its default. Raises GapferryError, and then nothing has changed."""
    checked = {model: _checked(model, values) for model, values in changes.items() if values}
    for model, values in checked.items():
        # A proxy's address may hold a password.
        shown = {name: "***" if name == "proxy" else value for name, value in values.items()}
        audit.record(agent.db, "settings", "changed", section=model.section, values=shown)
        agent.home.write_settings(model.section, values)


def _checked(model: type[Section], values: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value is not None}
    if zone := given.get("zone"):
        parse_zone(zone)
    if schedule := given.get("sources"):
        parse_schedule(schedule)
    try:
        valid = model.model_validate(given).model_dump(mode="json")
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise InputError(
            Message(
                f"The value of {name} cannot be used. Correct it, or empty it for the default.",
                f"{name} 的值无法使用。请改正，或清空以恢复默认值。",
            )
        ) from None
    return {name: valid[name] if name in given else None for name in values}
