"""How quickly `gapferry portal serve` answers over a large library.

python -m bench.portal_latency --data DIR HOME

HOME comes from `bench.library_build`, and may have been moved to a PostgreSQL server on this machine.

A signed-in reader asks a real server for front pages and searches, one at a time. The searches are of ten kinds,
among them the commonest words, single characters, phrases, OR, exclusion and filters. CPU times need Linux.
"""

import argparse
import random
import re
import secrets
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil

from bench.news import DATA_HELP, Text, real_texts
from intranet_sync.database import open_portal
from intranet_sync.operations import setup as portal_setup
from shared.home import Home
from shared.text.segmenting import words

_PORTAL = [sys.executable, "-m", "gapferry", "portal"]


def workload(texts: Sequence[Text], count: int) -> dict[str, list[str]]:
    """Addresses by kind. Common words are those in the most texts; the others are drawn as they occur."""
    chance = random.Random(1)
    cut = [words(text.body.lower()) for text in texts]
    ranked = [word for word, _ in Counter(word for found in cut for word in set(found)).most_common()]
    common = ranked[:count]
    running = [word for found in cut for word in found if len(word) > 1]

    def phrase() -> str:
        found = chance.choice([found for found in chance.sample(cut, 20) if len(found) > 3])
        start = chance.randrange(len(found) - 3)
        return '"' + " ".join(found[start : start + 3]) + '"'

    def pairs(form: str, pool: Sequence[str]) -> list[str]:
        return [form.format(*chance.sample(pool, 2)) for _ in range(count)]

    queries = {
        "commonest words": common,
        "any word": chance.sample(ranked, count),
        "one character": [chance.choice(word) for word in running[:: len(running) // 9 // count] if not word.isascii()],
        "two words": pairs("{} {}", running),
        "two common words": pairs("{} {}", common),
        "phrase": [phrase() for _ in range(count)],
        "or": pairs("{} OR {}", running),
        "exclusion": pairs("{} -{}", running),
    }
    searches = {
        kind: [f"/search/?q={quote(text)}" for text in chance.sample(typed, count)] for kind, typed in queries.items()
    }
    searches["common, by date"] = [f"{path}&order=date" for path in searches["commonest words"]]
    searches["common, one source"] = [f"{path}&source={chance.randint(1, 20)}" for path in searches["commonest words"]]
    return {"front page": ["/"] * count, **searches}


def new_reader(home: Home) -> dict[str, str]:
    """The cookies of a new account that is signed in."""
    from django.contrib.auth.models import User
    from django.test import Client

    from intranet_sync.people.models import Account
    from intranet_sync.web.application import configure

    configure(home)
    client = Client()
    client.force_login(Account.objects.create(user=User.objects.create(username=secrets.token_hex(8))).user)
    return {name: cookie.value for name, cookie in client.cookies.items()}


@contextmanager
def served(home: Home) -> Iterator[tuple[str, psutil.Process]]:
    command = [*_PORTAL, "serve", "--port", "0", "--home", str(home.path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            announcement = server.stdout.readline() if server.stdout else ""
            yield re.findall(r"http://[\d.:]+", announcement)[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def milliseconds(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


def report(name: str, times: Sequence[float]) -> None:
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    median = statistics.median(times)
    print(f"{name:20} {len(times):5} requests  median {median:6.1f}  p95 {p95:6.1f}  most {max(times):5.0f} ms")


def workers(server: psutil.Process) -> list[int]:
    """The server's processes, and PostgreSQL's for its connections."""
    from django.db import connection

    found = [server.pid, *(child.pid for child in server.children(recursive=True))]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pid FROM pg_stat_activity WHERE datname = current_database()")
            found += [pid for (pid,) in cursor.fetchall()]
    return found


def cpu_milliseconds(processes: Sequence[int]) -> Counter[Path]:
    """By thread. psutil would count in ticks of 10 ms."""
    times = Counter[Path]()
    for path in (path for pid in processes for path in Path(f"/proc/{pid}/task").glob("*/schedstat")):
        with suppress(OSError):
            times[path] = int(path.read_text().split()[0]) // 1_000_000
    return times


def time_each(client: httpx.Client, server: psutil.Process, kinds: dict[str, list[str]]) -> None:
    """One request at a time. On a busy machine, the server's CPU time is the steadier figure."""
    searches: list[tuple[float, float]] = []
    for kind, paths in kinds.items():
        pairs, processes = [], workers(server)
        for path in paths:
            before = cpu_milliseconds(processes)
            pairs.append((milliseconds(client, path), (cpu_milliseconds(processes) - before).total()))
        searches += pairs if path.startswith("/search/") else []
        report(kind, [waited for waited, _ in pairs])
        report("  CPU", [worked for _, worked in pairs])
    report("all searches", [waited for waited, _ in searches])
    report("  CPU", [worked for _, worked in searches])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--requests", type=int, default=40, help="of each kind")
    arguments = parser.parse_args()
    home = Home.open("portal", arguments.home)
    if not (home.path / "identity.json").exists():
        portal_setup.initialise(home.path)
    open_portal(home)
    real = real_texts(arguments.data)
    kinds, cookies = workload(real, arguments.requests), new_reader(home)
    with (
        served(home) as (origin, server),
        httpx.Client(base_url=origin, cookies=cookies, timeout=120, trust_env=False) as client,
    ):
        for path in ("/", "/search/?q=新闻"):
            print(f"first request for {path}: {milliseconds(client, path):.0f} ms")
        time_each(client, server, kinds)


if __name__ == "__main__":
    main()
