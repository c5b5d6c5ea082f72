"""A source's own address, where the site shows it only to a browser."""

import httpx

from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import BrowserUnavailable, Challenged
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.renderer import Renderer
from extranet_agent.fetching.response import Response
from extranet_agent.model.errors import SourceError
from extranet_agent.pages.source_access import vet_hop


def is_shell(response: Response, obstacle: Obstacle | None) -> bool:
    """Whether the page's scripts may yet fill it."""
    return obstacle is Obstacle.SCRIPT_SHELL or (obstacle in (Obstacle.EMPTY, Obstacle.MESSAGE) and response.has_script)


def rendered(
    fetcher: Fetcher, url: str, access: Access, obstacle: Obstacle, cookies: httpx.Cookies | None = None
) -> Response:
    """Raises GapferryError, which names `obstacle` when there is no browser to get past it."""
    try:
        with Renderer(fetcher) as renderer:
            response = renderer.render(url, access=access, cookies=cookies, vet=vet_hop)
    except BrowserUnavailable as error:
        raise SourceError(obstacle.reason + error.message) from error
    if response.is_challenge:
        raise SourceError(Obstacle.CAPTCHA.reason)
    response.raise_for_status()
    return response


def get_past_challenge(
    fetcher: Fetcher, url: str, access: Access, *, limit_bytes: int | None = None, robots: bool = False
) -> Response:
    """As `Fetcher.get`, with the browser's help where the site sets a cookie by script first."""
    try:
        return fetcher.get(url, access=access, limit_bytes=limit_bytes, robots=robots)
    except Challenged as error:
        refusal, cookies = error.message, httpx.Cookies()
    try:
        shown = rendered(fetcher, url, access, Obstacle.CAPTCHA, cookies)
    except SourceError as error:
        # It may be no challenge, but an error page that happens to have a script.
        raise SourceError(refusal + error.message) from error
    # The site's own bytes are better where the cookie opens them: Chromium wraps a feed in a page.
    plain = fetcher.request("GET", url, access=access, cookies=cookies, limit_bytes=limit_bytes, robots=robots)
    return plain if plain.status == 200 else shown
