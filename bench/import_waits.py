"""How long readers wait while a real stick is imported into a served portal, with default settings.

python -m bench.import_waits --data DIR [--home HOME] [--only star|readers]

HOME comes from `bench.library_build`, and gains the articles. Without it, the library starts with 500.

star: one reader stars and unstars an article without pause, and another signs in every second. The first stick has
new articles. The second has as many more, and revisions of `--revised` of the first's.
readers: 50 signed-in readers each open the front page or a search and then its first article, over and over. They
run once with no pause at all, and once with a pause of about `--pause` seconds after each page. Each run begins
ten seconds before the import, untimed.
"""

import argparse
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import count, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from bench.news import DATA_HELP, Text, as_article, invented_texts, real_texts
from bench.portal_latency import new_reader, report, served, workload
from bundle_format.engine.trusting import enrol
from bundle_format.payloads.article import Article
from bundle_format.statements import Identity
from extranet_agent.ferry.station import open_station
from extranet_agent.operations import setup as agent_setup
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.ferry import export
from extranet_agent.store import database, log
from intranet_sync.database import open_portal
from intranet_sync.ledger.station import station_of
from intranet_sync.operations import setup as portal_setup
from shared.home import Home

_READERS = 50
_FIRST_ARTICLES = 500
_WARMING_SECONDS = 10
_LINK = re.compile(rb"/articles/\w+/")

Busy = Callable[[], bool]


class Outside:
    """A new agent, which the portal trusts."""

    def __init__(self, portal: Home, folder: Path, texts: Iterator[Text]) -> None:
        self._folder, self._texts, self._numbers = folder, texts, count(time.time_ns())
        self._home = agent_setup.initialise(folder / "agent")
        self._last: list[tuple[int, Text, Article]] = []
        enrol(station_of(portal, None), Identity.read(self._home.path))
        with open_station(self._home) as station:
            enrol(station, Identity.read(portal.path))

    def stick(self, new: int, revised: int = 0) -> Path:
        blobs: dict[str, bytes] = {}
        revisions = [
            as_article(text._replace(body=f"{text.body}\n{next(self._texts).title}。"), number, 0, blobs).model_copy(
                update={"earlier": (old.current,)}
            )
            for number, text, old in self._last[:revised]
        ]
        numbered = zip(self._numbers, islice(self._texts, new), strict=False)
        self._last = [(number, text, as_article(text, number, 0, blobs)) for number, text in numbered]
        with closing(database.connect(self._home)) as connection, database.transaction(connection):
            for article in (*revisions, *(article for _, _, article in self._last)):
                log.put(connection, article)
        for data in blobs.values():
            self._home.blobs.put(data)
        (stick := self._folder / f"stick-{next(self._numbers)}").mkdir()
        with Agent(self._home) as agent:
            export(agent, stick)
        return stick


class Browser:
    """Far lighter than a real one, since it shares the machine with the portal."""

    def __init__(self, origin: str, cookies: dict[str, str]) -> None:
        self._connection, self._token = HTTPConnection(urlsplit(origin).netloc, timeout=120), secrets.token_hex(16)
        self._cookie = "; ".join(map("=".join, {**cookies, "gapferry_csrf": self._token}.items()))
        self.times: list[float] = []
        self.errors: list[int] = []

    def ask(self, path: str, **form: str) -> bytes:
        headers = {"Cookie": self._cookie, "Content-Type": "application/x-www-form-urlencoded"}
        body = urlencode({**form, "csrfmiddlewaretoken": self._token}) if form else None
        started = time.perf_counter()
        self._connection.request("POST" if form else "GET", path, body, headers)
        reply = self._connection.getresponse()
        page = reply.read()
        self.times.append((time.perf_counter() - started) * 1000)
        if reply.status >= 400:
            self.errors.append(reply.status)
        return page


def during_import(home: Home, stick: Path, tasks: Sequence[Callable[[Busy], None]]) -> float:
    """Returns the import's seconds."""
    command = [sys.executable, "-m", "gapferry", "portal", "import", str(stick), "--home", str(home.path)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as importer, ThreadPoolExecutor(len(tasks) or 1) as pool:
        running = [pool.submit(task, lambda: importer.returncode is None) for task in tasks]
        if importer.wait():
            sys.exit(f"The import ended with status {importer.returncode}.")
        seconds = time.perf_counter() - started
        for one in running:
            one.result()
    return seconds


def time_stars(home: Home, origin: str, stick: Path) -> None:
    from django.contrib.auth.models import User

    from intranet_sync.people.models import Account

    name, password = secrets.token_hex(8), secrets.token_hex(8)
    Account.objects.create(user=User.objects.create_user(name, password=password))
    reader, visitor = Browser(origin, new_reader(home)), Browser(origin, {})
    link = _LINK.findall(reader.ask("/browse/"))[0].decode()
    reader.ask(f"{link}star/", on="1")
    reader.times.clear()

    def star(busy: Busy) -> None:
        while busy():
            reader.ask(f"{link}star/", on=str(len(reader.times) % 2))
            time.sleep(0.03)

    def sign_in(busy: Busy) -> None:
        while busy():
            visitor.ask("/sign-in/", name=name, password=password)
            time.sleep(1)

    seconds = during_import(home, stick, [star, sign_in])
    report("  stars", reader.times)
    report("  sign-ins", visitor.times)
    share, errors = max(reader.times) / 1000 / seconds, reader.errors + visitor.errors
    print(f"  import {seconds:.1f} s; the slowest star is {share:.1%} of it; errors: {errors}")


def time_readers(home: Home, origin: str, stick: Path, paths: Sequence[str], pause: float) -> None:
    def read(browser: Browser, busy: Busy) -> None:
        links: list[bytes] = []
        time.sleep(random.uniform(0, 2 * pause))
        while busy():
            if links:
                browser.ask(links.pop().decode())
            else:
                links = _LINK.findall(browser.ask(random.choice(("/", random.choice(paths)))))[:1]
            time.sleep(random.uniform(0, 2 * pause))

    browsers = [Browser(origin, new_reader(home)) for _ in range(_READERS)]
    warm_at = time.monotonic() + _WARMING_SECONDS
    with ThreadPoolExecutor(_READERS) as pool:
        list(pool.map(partial(read, busy=lambda: time.monotonic() < warm_at), browsers))
    for browser in browsers:
        browser.times.clear()
    seconds = during_import(home, stick, [partial(read, browser) for browser in browsers])
    report(f"  {_READERS} readers", times := [one for browser in browsers for one in browser.times])
    errors = [status for browser in browsers for status in browser.errors]
    print(f"  import {seconds:.1f} s; {len(times) / seconds:.0f} pages a second; errors: {errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--only", choices=("star", "readers"))
    parser.add_argument("--imported", type=int, help="new articles on each stick: 3,000 for stars, 1,000 for readers")
    parser.add_argument("--revised", type=int, default=100)
    parser.add_argument("--pause", type=float, default=2)
    arguments = parser.parse_args()
    real = real_texts(arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.home or Path(folder, "portal")
        if not (path / "identity.json").exists():
            portal_setup.initialise(path)
        open_portal(home := Home.open("portal", path))
        outside = Outside(home, Path(folder), invented_texts(real, time.time_ns()))
        during_import(home, outside.stick(1 if arguments.home else _FIRST_ARTICLES), [])
        with served(home) as (origin, _):
            if arguments.only != "readers":
                for revised in (0, arguments.revised):
                    print(f"{(new := arguments.imported or 3000):,} new articles and {revised:,} revisions")
                    time_stars(home, origin, outside.stick(new, revised))
            if arguments.only != "star":
                paths = [path for some in workload(real[::4], 20).values() for path in some]
                for pause in (0, arguments.pause):
                    print(f"{(new := arguments.imported or 1000):,} new articles, with pauses of {pause} s")
                    time_readers(home, origin, outside.stick(new), paths, pause)


if __name__ == "__main__":
    main()
