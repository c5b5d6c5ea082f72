"""Pages a second against Scrapy with trafilatura, the cost of known URLs, and the cost of bad replies.

    python -m bench.gathering --data FOLDER [--pages 2000] [--only peer|known|bad]

FOLDER holds real pages as *.html.gz. Linux only: the sites are 127.0.0.1 to 127.0.0.21.

Twenty hosts with 50 ms of latency serve the pages behind feeds. The real pages are repeated with a different figure
in each paragraph, so with 477 of them three in four of 2,000 are look-alikes, which the story finder must compare
closely.

Both sides keep two requests to a host with no gap, obey robots.txt and fetch text only. Each is timed as a whole
process, start-up included. Gapferry also sanitises, fingerprints and commits every article; the peer, which needs the
`bench` extra, writes JSON Lines from one process. Memory is the peak of the summed resident size of all processes.
The bad replies are one that hangs, one of 5 GB and a gzip bomb of 1 GB.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from bundle_format.payloads.article import Article, Revision
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import LeadState, Offer, StoredLead
from extranet_agent.store import leads, log, sources, stories
from extranet_agent.store.database import connect, transaction
from shared.duplicates.storage import Document
from shared.home import Home


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the summed resident memory of the process and its children."""
    output: str

    def line(self, name: str, pages: int, outcome: str) -> str:
        return (
            f"{name}: {pages / self.seconds:.1f} pages/s, {1000 * self.cpu_seconds / pages:.1f} ms of CPU a page, "
            f"{self.megabytes:.0f} MB, {outcome}"
        )


def measure(*arguments: object) -> Cost:
    """Of a whole Python process, from its start to its exit."""
    began, before, peak = time.monotonic(), os.times(), 0
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))
            time.sleep(0.2)
        output = process.communicate()[0]
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.monotonic() - began, cpu_seconds, peak / 1e6, output)


def new_agent(folder: Path, feeds: Sequence[str]) -> Home:
    """It does what the peer does: the text of the listed page, with no pictures, hops or browser."""
    home = Home.create("agent", folder)
    limits = {"host_delay_seconds": 0, "host_connections": 2, "timeout_seconds": 10, "max_redirects": 0}
    home.write_settings("fetching", {"allow_hosts": ["127.0.0.0/27"], "use_browser": False, **limits})
    home.write_settings("gathering", {"max_pages": 1})
    with closing(connect(home)) as db:
        for feed in feeds:
            sources.save(db, Source(kind="feed", location=feed, types=("text",)))
    return home


def gather(home: Home, name: str, pages: int) -> Cost:
    cost = measure("gapferry", "agent", "gather", "--json", "--home", home.path)
    tally = json.loads(cost.output)
    print(cost.line(name, pages, f"{tally['articles']} articles, {tally['failed']} failed"), flush=True)
    return cost


def add_known(home: Home, count: int) -> None:
    """Articles gathered long ago: each with its lead, finding, record and fingerprint."""
    chance, now, body = random.Random(1), datetime.now(UTC), home.blobs.put(b"")
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=7)) for _ in range(20_000)]
    with closing(connect(home)) as db:
        finder, documents = stories.open_finder(home, db), []
        with transaction(db):
            for number in range(count):
                url = f"http://127.0.0.{1 + number % 20}/old/{number}.html"
                lead = StoredLead(url, Offer(), now, LeadState.GATHERED, had_at=now)
                leads.save(db, lead)
                leads.add_finding(db, lead.item, "old", "", "")
                log.put(db, Article(url=url, first_seen=now, current=Revision(title=url, body=body, fetched_at=now)))
                documents.append(Document(lead.item, "", " ".join(chance.choices(words, k=60))))
            finder.place(documents)
        finder.save()


def compare(folder: Path, origins: list[str], pages: int, parts: Sequence[str]) -> None:
    *good, bad = origins
    feeds = [f"{origin}/feed/{number}-{pages}" for number, origin in enumerate(good)]
    if "peer" in parts:
        ours = gather(new_agent(folder / "ours", feeds), "Gapferry", pages)
        peer = measure("bench.gathering_peer", folder / "peer.jsonl", *feeds)
        extracted = (folder / "peer.jsonl").read_bytes().count(b"\n")
        print(peer.line("Scrapy with trafilatura", pages, f"{extracted} articles"))
        print(f"ratio of pages a second: {peer.seconds / ours.seconds:.2f}", flush=True)
    for known in (5_000, 50_000) if "known" in parts else ():
        home = new_agent(folder / str(known), feeds)
        add_known(home, known)
        gather(home, f"Gapferry, {known:,} known URLs", pages)
    if "bad" in parts:
        gather(new_agent(folder / "bad", [f"{bad}/feed/bad", *feeds]), "Gapferry, with three bad replies", pages)


def main() -> None:
    parts = ("peer", "known", "bad")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    command = [sys.executable, "-m", "bench.gathering_site", str(options.data)]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as site:
        try:
            assert site.stdout
            compare(
                Path(folder), site.stdout.readline().split(), options.pages, [options.only] if options.only else parts
            )
        finally:
            site.kill()


if __name__ == "__main__":
    main()
