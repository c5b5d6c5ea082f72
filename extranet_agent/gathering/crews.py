"""Who works on the jobs: threads of this process, or workers elsewhere."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.gathering.jobs import Job, Result
from extranet_agent.gathering.work import Workshop
from extranet_agent.settings.gathering import Gathering
from shared.disarm.settings import Disarming
from shared.home import Home

Deliver = Callable[[Job, Result], None]
"""Called once for each job, from any thread."""


@dataclass(frozen=True)
class Crew:
    submit: Callable[[Job], object]
    jobs_a_host: int


@contextmanager
def local_crew(home: Home, fetcher: Fetcher, deliver: Deliver) -> Iterator[Crew]:
    settings = home.settings(Gathering)
    with (
        Workshop(fetcher, settings, home.settings(Disarming)) as workshop,
        ThreadPoolExecutor(settings.concurrency, "lead") as threads,
    ):
        # The fetcher limits the requests. Further jobs let one page be read while the next is fetched.
        yield Crew(
            submit=lambda job: threads.submit(lambda: deliver(job, workshop.work(job))),
            jobs_a_host=2 * fetcher.settings.host_connections,
        )
