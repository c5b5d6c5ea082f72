"""A source's own way in: its proxy, headers, cookies and charset."""

from pydantic import BaseModel, ConfigDict, Field

from extranet_agent.fetching.errors import AddressRefused
from extranet_agent.fetching.policy import Target, parse_target


class Access(BaseModel):
    model_config = ConfigDict(frozen=True)

    proxy: str = Field("", repr=False)
    """Used for every request. Empty: the proxy in the settings."""
    site: str = Field("", repr=False)
    """An address on the site that `headers` are meant for."""
    headers: dict[str, str] = Field({}, repr=False)
    """Cookies are the `Cookie` header."""
    charset: str = ""

    def headers_for(self, target: Target) -> dict[str, str]:
        """Headers may be credentials, so they go only to the site and its subdomains, and never lose their TLS."""
        if not self.headers:
            return {}
        try:
            site = parse_target(self.site)
        except AddressRefused:
            return {}
        domain = site.host.removeprefix("www.")
        same_site = target.host == domain or target.host.endswith("." + domain)
        same_door = (target.scheme, target.port) in ((site.scheme, site.port), ("https", 443))
        return self.headers if same_site and same_door else {}


DIRECT = Access()
