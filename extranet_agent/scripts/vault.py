"""The secrets that one run uses. They go into the page, and are kept out of everything that is stored or shown."""

import html
import json
import re
from collections.abc import Callable
from urllib.parse import quote, quote_plus, unquote, urlsplit

from extranet_agent import secrets
from shared.home import Home
from shared.messages import Message
from shared.text.decoding import OFFICE_ENCODINGS

_MASK = "***"
_SHORT = 8
"""A shorter secret may be a part of an innocent word or number, so it counts only where it stands alone."""
_BEFORE = "(?:(?<![0-9A-Za-z])|(?<=%[0-9A-F]{2}))"
_AFTER = "(?![0-9A-Za-z])"


class Vault:
    def __init__(self, home: Home, *, offline: bool = False) -> None:
        self._home = home
        self._offline = offline
        self._known: dict[str, tuple[str, int]] = {}
        """For each spelling, the secret's name and the spelling's place."""

    @property
    def is_used(self) -> bool:
        return bool(self._known)

    def expand(self, text: str, *, in_url: bool = False) -> str:
        """`text` with each {secret:NAME} filled in. Raises InputError when one is missing."""
        return secrets.REFERENCE.sub(
            lambda found: quote(self._get(found[1]), safe="") if in_url else self._get(found[1]), text
        )

    def _get(self, name: str) -> str:
        # Requests are matched by their secrets' names, so a recording replays on a machine that has none.
        name = name.lower()
        absent = self._offline and name not in secrets.names(self._home)
        value = f"absent-secret-{name}" if absent else secrets.get(self._home, name)
        # Made anew, since the browser's thread may be reading the old one.
        self._known = self._known | {text: (name, place) for place, text in enumerate(_spellings(value)) if text}
        return value

    def _replaced(self, text: str, by: Callable[[str], str]) -> str:
        present = sorted((each for each in self._known if each in text), key=len, reverse=True)
        patterns = [re.escape(each) if len(each) >= _SHORT else _BEFORE + re.escape(each) + _AFTER for each in present]
        return re.sub("|".join(patterns), lambda found: by(found[0]), text) if present else text

    def masked(self, text: str) -> str:
        return self._replaced(text, lambda spelling: _MASK)

    def masked_url(self, url: str) -> str:
        """The host stays, since an account's name is often a part of it."""
        parts = urlsplit(url)
        user, at, host = parts.netloc.rpartition("@")
        origin = f"{parts.scheme}://{self.masked(user)}{at}{host}"
        return origin + self.masked(url.partition(parts.netloc)[2]) if host else self.masked(url)

    def masked_message(self, message: Message) -> Message:
        return Message(**{language: self.masked(text) for language, text in message.to_json().items()})

    def masked_file(self, data: bytes, content_type: str) -> bytes:
        """Anything but text keeps its length, since a PDF, say, holds offsets into itself."""
        is_text = content_type.lower().startswith("text/")
        text = self._replaced(data.decode("latin-1"), lambda spelling: _MASK if is_text else "*" * len(spelling))
        return text.encode("latin-1")

    def named(self, text: str) -> str:
        """With each secret's name in its place, so that two accounts' requests stay different."""
        return self._replaced(text, lambda spelling: f"{{secret:{self._known[spelling][0]}}}")

    def sealed(self, data: bytes, mark: str) -> bytes:
        """With a reference in place of each secret. `mark` is a word that no site can know."""

        def reference(spelling: str) -> str:
            name, place = self._known[spelling]
            return f"<{mark} {quote(name)} {place}>"

        return self._replaced(data.decode("latin-1"), reference).encode("latin-1")

    def unsealed(self, data: bytes, mark: str) -> bytes:
        def spelling(found: re.Match[bytes]) -> bytes:
            return _spellings(self._get(unquote(found[1])))[int(found[2])].encode("latin-1", "replace")

        return re.sub(rf"<{mark} (\S+) (\d+)>".encode(), spelling, data)


def _spellings(value: str) -> list[str]:
    """As forms, addresses, markup and JSON write it; bytes as Latin-1. Recordings rely on the order: add at the end."""
    in_link = quote(value, safe="!#$%&'()*+,/:;=?@[]")
    texts = [
        value,
        " ".join(value.split()),
        html.escape(value),
        html.escape(value, quote=False),
        html.escape(value).replace("&#x27;", "&#39;"),
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        in_link,
        html.escape(in_link, quote=False),
    ]
    for encoding in OFFICE_ENCODINGS:
        # A browser sends a character that the page's encoding lacks as a numbered entity.
        texts += [text.encode(encoding, "xmlcharrefreplace").decode("latin-1") for text in texts[:7]]
        data = value.encode(encoding, "xmlcharrefreplace")
        texts += [quote_plus(data), quote_plus(data, safe="*").replace("~", "%7E")]
        texts += [quote(data, safe=""), quote(data, safe="!*'()")]
    return texts
