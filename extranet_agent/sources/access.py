"""A source's proxy, headers and cookies, with its secrets filled in."""

from extranet_agent import secrets
from extranet_agent.fetching.access import Access
from extranet_agent.sources.source import Source
from shared.home import Home


def access_for(source: Source, home: Home) -> Access:
    """Raises InputError when a secret is missing."""
    headers = {**source.headers, **({"Cookie": source.cookies} if source.cookies else {})}
    return Access(
        proxy=secrets.expand(home, source.proxy),
        site=source.site or source.location,
        headers={name: secrets.expand(home, value) for name, value in headers.items()},
    )
