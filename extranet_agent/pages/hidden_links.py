"""Links that hide their target."""

from extranet_agent.fetching.errors import AddressRefused, FetchError
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.hops import next_hop
from extranet_agent.links.unwrapping import opacity
from extranet_agent.pages import google_news
from extranet_agent.pages.jobs import Job
from extranet_agent.pages.source_access import vet_hop
from shared.messages import Message


def resolve(job: Job, fetcher: Fetcher) -> str:
    """What a click tracker or a Google News id stands for, without fetching that page. Raises GapferryError."""
    url, kind = job.url, job.offer.opaque
    for _ in range(fetcher.settings.max_redirects + 1):
        if not kind:
            return url
        if kind == "google-news":
            url = vet_hop(google_news.resolve(url, fetcher))
        elif job.follow_trackers:
            # A tracker's robots.txt is there to keep crawlers out, and this link was sent to us to be followed.
            response = fetcher.request("GET", url, access=job.access, robots=False, follow=False)
            if not (hop := next_hop(response)):
                response.raise_for_status()
                break
            url = vet_hop(hop.url)
        else:
            raise AddressRefused(
                Message(
                    "The link is a click tracker, and follow_trackers under [sources] is off.",
                    "该链接是点击跟踪链接，而 [sources] 的 follow_trackers 未开启。",
                )
            )
        kind = opacity(url)
    raise FetchError(Message("The link did not reveal its target.", "未能得知该链接的目标地址。"))
