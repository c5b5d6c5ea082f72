"""Setting up an agent's home."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from bundle_format.engine.lineage import begin_epoch
from bundle_format.engine.trusting import create_keys
from bundle_format.keyring import Keyring
from extranet_agent.ferry.station import open_station
from extranet_agent.settings.fetching import Fetching
from extranet_agent.store.database import connect, is_lost
from shared.errors import InputError
from shared.home import Home
from shared.invalid import cause_of
from shared.messages import Message


def initialise(
    path: Path | None,
    *,
    name: str = "agent",
    allow_hosts: Sequence[str] = (),
    host_delay_seconds: float | None = None,
    one_way: bool = False,
    actor: str | None = None,
) -> Home:
    """Make the home, its database and its keys. Run again, it keeps them and sets only what is given."""
    home = Home.create("agent", path)
    fetching: dict[str, object] = {}
    if allow_hosts:
        fetching["allow_hosts"] = list(dict.fromkeys([*home.settings(Fetching).allow_hosts, *allow_hosts]))
    if host_delay_seconds is not None:
        fetching["host_delay_seconds"] = host_delay_seconds
    try:
        Fetching.model_validate(fetching)
    except ValidationError as error:
        cause = cause_of(error.errors()[0])
        raise InputError(
            Message(
                f"An allowed host or the host delay is wrong ({cause.en}). Correct it, and try again.",
                f"允许的主机或请求间隔有误（{cause.zh}）。请改正后重试。",
            )
        ) from error
    if fetching:
        home.write_settings("fetching", fetching)
    if one_way:
        home.write_settings("ferry", {"one_way": True})
    afresh = is_lost(home)
    connect(home, afresh=afresh).close()
    with open_station(home, actor) as station:
        create_keys(station, name)
        if afresh:
            begin_epoch(station)
    return home


def would_start_afresh(home: Home) -> bool:
    """Whether `initialise` would make an empty database in place of a lost one."""
    return is_lost(home)


def has_keys(home: Home) -> bool:
    return Keyring(home).exists()
