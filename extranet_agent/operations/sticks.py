"""The sticks that the schedule may export to by itself. Each carries a file with a random token."""

from pathlib import Path
from secrets import token_hex

from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit, sticks
from extranet_agent.store.database import transaction
from shared.errors import InputError
from shared.files import write_atomic
from shared.media import STICK_MARKER, TOKEN_BYTES, stick_token
from shared.messages import Message


def listing(agent: Agent) -> dict[str, Path | None]:
    """Each known stick's name, and where it is plugged in today."""
    known, names = sticks.known(agent.db), sticks.names_by_token(agent.db)
    places = dict.fromkeys([*agent.find_sticks(), *(stick.path for stick in known)]) if known else {}
    found = {names[token]: place for place in places if (token := stick_token(place)) in names}
    return {stick.name: found.get(stick.name) for stick in known}


def add(agent: Agent, path: Path, name: str = "") -> str:
    """Returns its name. Raises InputError."""
    if not path.is_dir():
        raise InputError(Message(f"{path} is not a folder. Plug the stick in.", f"{path} 不是目录。请插入 U 盘。"))
    name = name.strip() or path.absolute().name or str(path)
    # Another agent may know the stick by the token that it has.
    token = stick_token(path) or token_hex(TOKEN_BYTES)
    with transaction(agent.db):
        if any(called == name and other != token for other, called in sticks.names_by_token(agent.db).items()):
            raise InputError(
                Message(
                    f"Another stick is called {name}. Give this one another name.",
                    f"已有名为 {name} 的 U 盘。请另取名称。",
                )
            )
        sticks.save(agent.db, token, sticks.Stick(name, path.absolute()))
        audit.record(agent.db, "stick-add", "done", name=name)
        write_atomic(path / STICK_MARKER, token.encode())
    return name


def remove(agent: Agent, name: str) -> None:
    """Raises InputError."""
    with transaction(agent.db):
        if not sticks.delete(agent.db, name):
            raise InputError(
                Message(
                    f"No stick is called {name}. See `gapferry agent stick list`.",
                    f"没有名为 {name} 的 U 盘。请查看 `gapferry agent stick list`。",
                )
            )
        audit.record(agent.db, "stick-remove", "done", name=name)
