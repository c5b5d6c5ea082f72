"""A source's proxy, headers and cookies, with its secrets filled in."""

from extranet_agent import secrets
from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import AddressRefused
from extranet_agent.links.account_links import is_account_link
from extranet_agent.links.unwrapping import unwrap
from extranet_agent.model.source import Source
from shared.home import Home
from shared.messages import Message


def access_for(source: Source, home: Home) -> Access:
    """Raises InputError when a secret is missing."""
    headers = {**source.headers, **({"Cookie": source.cookies} if source.cookies else {})}
    return Access(
        proxy=secrets.expand(home, source.proxy),
        site=source.site or source.location,
        headers={name: secrets.expand(home, value) for name, value in headers.items()},
        charset=source.charset,
    )


class AccountLink(AddressRefused):
    def __init__(self) -> None:
        super().__init__(
            Message(
                "It leads to an unsubscribe or other account link, which is never requested.",
                "该链接指向退订或其他账户操作，此类链接一律不访问。",
            )
        )


def vet_hop(url: str) -> str:
    """The Fetcher's `vet` for a lead: a tracker may lead to a wrapper, or to an opt-out page. Raises AccountLink."""
    if is_account_link(url):
        raise AccountLink
    return unwrap(url)
