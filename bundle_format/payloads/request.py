"""What a portal asks an agent to gather, and the agent's report on it. Neither names a person."""

from datetime import date
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from bundle_format.payloads.base import Part, Payload
from shared.messages import Message

MOST_TERMS = 20
MOST_ADDRESSES = 10
MOST_SOURCES = 50
LONGEST_TERM = 100
LONGEST_ADDRESS = 2000
MOST_AGE_DAYS = 36_500

Token = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
"""Random, so that it says nothing of who asked or how many have."""
ContentType = Literal["text", "pictures", "attachments"]
_Term = Annotated[str, Field(min_length=1, max_length=LONGEST_TERM)]
_Terms = Annotated[tuple[_Term, ...], Field(max_length=MOST_TERMS)]
_Address = Annotated[str, Field(max_length=LONGEST_ADDRESS)]


class Wish(Part):
    all_terms: _Terms = ()
    any_terms: _Terms = ()
    none_terms: _Terms = ()
    phrases: _Terms = ()
    search: bool = False
    """Ask the agent's keyword providers."""
    alert: bool = False
    """Ask the outside operator to register a Google Alert."""
    addresses: Annotated[tuple[_Address, ...], Field(max_length=MOST_ADDRESSES)] = ()
    """Feeds and sites."""
    once: bool = False
    """The addresses are single pages, to be fetched and not followed."""
    sources: Annotated[tuple[_Term, ...], Field(max_length=MOST_SOURCES)] = ()
    """Ids of sources that the agent has already."""
    types: Annotated[tuple[ContentType, ...], Field(min_length=1)] = ("text", "pictures", "attachments")
    max_age_days: Annotated[int, Field(ge=1, le=MOST_AGE_DAYS)] | None = None
    ends: date | None = None
    every_hours: Annotated[int, Field(ge=1, le=8760)] | None = None
    at_hours: Annotated[tuple[Annotated[int, Field(ge=0, le=23)], ...], Field(max_length=24)] = ()
    """Hours of the day, which take the place of `every_hours`."""
    zone: Annotated[str, Field(max_length=LONGEST_TERM)] = ""

    @property
    def has_wanted_terms(self) -> bool:
        return bool(self.all_terms or self.any_terms or self.phrases)

    def query(self) -> str:
        """As search engines take it."""

        def quoted(term: str) -> str:
            return term if term.isalnum() and term != "OR" else '"{}"'.format(term.replace('"', " "))

        either = " OR ".join(map(quoted, self.any_terms))
        words = (
            *map(quoted, self.all_terms),
            *('"{}"'.format(phrase.replace('"', " ")) for phrase in self.phrases),
            f"({either})" if len(self.any_terms) > 1 else either,
            *(f"-{quoted(term)}" for term in self.none_terms),
        )
        return " ".join(filter(None, words))


class Request(Payload):
    """A pause or an end carries no wish and no grade, so it needs no approval."""

    kind: ClassVar[str] = "request"

    request: Token
    revision: Annotated[int, Field(ge=1, le=1 << 31)]
    state: Literal["active", "paused", "ended"]
    grade: str = ""
    wish: Wish | None = None

    def item(self) -> str:
        return f"request-{self.request}"


class RequestReport(Payload):
    kind: ClassVar[str] = "request-report"

    request: Token
    revision: int
    state: str
    """active, delivering, fetched, partly failed, failed, paused, expired or ended. A later release may add more."""
    articles: int = 0
    detail: Message | None = None

    def item(self) -> str:
        return f"request-{self.request}"
