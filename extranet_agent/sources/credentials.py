"""Moves credentials that were typed into a source's options to the secret store, and leaves their names behind."""

import base64
import re
from secrets import token_hex
from urllib.parse import unquote

from extranet_agent.model.mailbox import parse_mailbox
from extranet_agent.model.source import Source
from extranet_agent.secrets import REFERENCE

_HARMLESS_HEADERS = {"user-agent", "accept", "accept-language", "referer", "origin", "x-requested-with"}
_USER_AND_PASSWORD = re.compile(r"(https?://)([^/]*)@(.*)", re.IGNORECASE)


def own_prefix(source: Source) -> str:
    """Secrets with this prefix were made for this source, and go when it does."""
    return f"source-{source.id}-"


def without_credentials(source: Source) -> tuple[Source, dict[str, str]]:
    """The source as it may be stored and shown, and the secrets to store for it."""
    taken: dict[str, str] = {}

    def stow(value: str) -> str:
        name = own_prefix(source) + token_hex(3)
        taken[name] = value
        return name

    def refer(value: str) -> str:
        return value if not value or REFERENCE.search(value) else f"{{secret:{stow(value)}}}"

    location, secret, headers = source.location, source.secret, dict(source.headers)
    if source.kind == "imap":
        box = parse_mailbox(location)
        location, secret = box.address, stow(box.password) if box.password else secret
    elif source.kind != "keyword" and (found := _USER_AND_PASSWORD.fullmatch(location)):
        user, _, password = map(unquote, found[2].partition(":"))
        location = found[1] + found[3]
        headers["Authorization"] = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    cleaned = source.changed(
        location=location,
        secret=secret,
        headers={name: text if name.lower() in _HARMLESS_HEADERS else refer(text) for name, text in headers.items()},
        cookies=refer(source.cookies),
        proxy=refer(source.proxy) if "@" in source.proxy else source.proxy,
    )
    return cleaned, taken
