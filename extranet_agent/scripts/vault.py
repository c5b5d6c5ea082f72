"""The secrets that one run uses. They go into the page, and are kept out of everything that comes back."""

import json
import re
from urllib.parse import quote, quote_plus

from extranet_agent import secrets
from shared.home import Home


class Vault:
    def __init__(self, home: Home, *, offline: bool = False) -> None:
        self._home = home
        self._offline = offline
        self._spellings: set[str] = set()

    def expand(self, text: str, *, in_url: bool = False) -> str:
        """`text` with each {secret:NAME} filled in. Raises InputError when one is missing."""
        return secrets.REFERENCE.sub(
            lambda found: quote(self._get(found[1]), safe="") if in_url else self._get(found[1]), text
        )

    def _get(self, name: str) -> str:
        # Requests are matched with their secrets masked, so a recording replays on a machine that has none.
        absent = self._offline and name.lower() not in secrets.names(self._home)
        value = f"absent-secret-{name}" if absent else secrets.get(self._home, name)
        in_form = quote_plus(value, safe="*").replace("~", "%7E")
        raw = value.encode().decode("latin-1")
        self._spellings |= {
            value,
            raw,
            in_form,
            quote(value, safe=""),
            quote(value, safe="!*'()"),
            json.dumps(value)[1:-1],
        }
        return value

    def masked(self, text: str) -> str:
        spellings = sorted(self._spellings, key=len, reverse=True)
        return re.sub("|".join(map(re.escape, spellings)), "***", text) if spellings else text
