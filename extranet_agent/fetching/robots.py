"""robots.txt, as RFC 9309 has it: a missing file allows everything, and a failing one puts the site off."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from protego import Protego

from extranet_agent.fetching.errors import FetchError, Hindered, HostBusy, RobotsRefused, StatusError, Unreachable
from extranet_agent.fetching.policy import Target
from extranet_agent.fetching.response import Response
from shared.messages import Message

AGENT_NAME = "Gapferry"
_PARSED_BYTES = 512_000
_KEPT_SECONDS = 86_400
_FAILURE_KEPT_SECONDS = 60
_KEPT_SITES = 2_000
_LONGEST_DELAY_SECONDS = 60.0


@dataclass
class _Site:
    lock: threading.Lock = field(default_factory=threading.Lock)
    expires: float = float("-inf")
    rules: Protego | None = None
    failure: Message | None = None


class Robots:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sites: dict[str, _Site] = {}

    def check(self, target: Target, fetch: Callable[[str], Response]) -> float:
        """The site's Crawl-delay in seconds. Raises RobotsRefused, or the reason why the file cannot be had."""
        with self._lock:
            site = self._sites.setdefault(target.origin, _Site())
            if len(self._sites) > _KEPT_SITES:
                del self._sites[next(iter(self._sites))]
        with site.lock:
            if site.expires < time.monotonic():
                _load(site, target, fetch)
            rules, failure = site.rules, site.failure
        if failure:
            raise Unreachable(failure)
        if rules is None:
            return 0.0
        if not rules.can_fetch(target.url, AGENT_NAME):
            raise RobotsRefused(
                Message(
                    f"The robots.txt of {target.host} forbids fetching this page.",
                    f"{target.host} 的 robots.txt 禁止抓取此页面。",
                )
            )
        return min(rules.crawl_delay(AGENT_NAME) or 0.0, _LONGEST_DELAY_SECONDS)


def _load(site: _Site, target: Target, fetch: Callable[[str], Response]) -> None:
    site.rules, site.failure = None, None
    try:
        response = fetch(target.origin + "/robots.txt")
        if response.status >= 500 or response.status == 429:
            response.raise_for_status()
        if response.status == 200:
            site.rules = Protego.parse(response.body[:_PARSED_BYTES].decode("utf-8-sig", "replace"))
    except (HostBusy, Hindered):
        raise
    except (Unreachable, StatusError) as error:
        site.failure = error.message
    except FetchError:
        pass  # Oversized, or redirected out of reach: as good as missing.
    site.expires = time.monotonic() + (_FAILURE_KEPT_SECONDS if site.failure else _KEPT_SECONDS)
