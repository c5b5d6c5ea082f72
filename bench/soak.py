"""A year of daily ferries, with lost, late and repeated sticks, kills, restores and worse. Needs fork.

    python -m bench.soak --data FOLDER [--days 365] [--articles 10] [--seed 1]

Each step is a process of its own, as a command is. Articles go straight into the agent's story finder and log, with no
fetching. Exits with 1 unless the portal ends equal to the log, with no gap and nothing for `doctor` to complain of,
and has on no day been without a text or picture that it once showed. A restored portal answers for its backup.

Steps are forked, so their CPU time leaves out start-up. The seed chooses the revisions, retractions, mishaps and
moments of SIGKILL. A receipt goes back each week, and nothing else heals a gap. Now and then a side is restored,
the portal loses its files or has the wrong year, or a check finds junk. A restored agent gathers again what is new
since its backup, but misses the revisions. There is no pruning.
"""

import argparse
import gc
import hashlib
import multiprocessing
import random
import resource
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

from django.db import connections

from bench import soak_mishaps as mishap
from bench.news import DATA_HELP, Text, as_article, invented_texts, real_texts
from bench.soak_site import Site
from bundle_format.payloads.article import Picture, Retraction, article_item
from extranet_agent.store import log
from extranet_agent.store.database import connect
from intranet_sync.ledger.station import open_station as portal_station
from shared.disarm.markup import body_text
from shared.home import Home

LOST, LATE, REPEATED, KILLED = 0.06, 0.04, 0.10, 0.15
REVISED, RETRACTED = 0.5, 0.1
RESTORED, FILES_LOST, WRONG_CLOCK, JUNK_FOUND = 0.015, 0.02, 0.03, 0.1
RECEIPT_DAYS = 7
PICTURE_EVERY = 50


@dataclass
class Year:
    site: Site
    folder: Path
    texts: Iterator[Text]
    chance: random.Random
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    written: int = 0
    titles: dict[str, str] = field(default_factory=dict)
    """What should be in the library, by address, kept apart from both sides."""
    shown: set[mishap.Part] = field(default_factory=set)
    shown_at_backup: set[mishap.Part] = field(default_factory=set)
    vanished: set[mishap.Part] = field(default_factory=set)
    unsaved: list[Callable[[], None]] = field(default_factory=list)
    """The gathering of new articles and the retractions since the agent's backup."""
    late: list[Path] = field(default_factory=list)
    delivered: list[Path] = field(default_factory=list)
    events: Counter[str] = field(default_factory=Counter)
    cpu_seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    wall_seconds: dict[str, float] = field(default_factory=dict)

    def run(self, name: str, step: Callable[[], None], *, mishaps: bool = True) -> None:
        """Perhaps killed at a random moment first, and then run again as its operator would."""
        # Drawn either way, so that a seed gives the same year whatever the timing.
        doomed, share = self.chance.random() < KILLED, self.chance.random()
        if mishaps and doomed and not _in_child(step, share * self.wall_seconds.get(name, 0)):
            self.events[f"killed in {name}"] += 1
        began, used = time.monotonic(), _children_cpu_seconds()
        _in_child(step, None)
        self.wall_seconds[name] = time.monotonic() - began
        if not doomed:
            self.cpu_seconds[name].append(_children_cpu_seconds() - used)

    def news(self, count: int) -> Callable[[], None]:
        blobs: dict[str, bytes] = {}
        numbers = list(range(self.written, self.written + count))
        if self.written and self.chance.random() < REVISED:
            numbers.append(self.chance.randrange(self.written))
        articles = [as_article(next(self.texts), number, 0, blobs) for number in numbers]
        for place, number in enumerate(numbers[:count]):
            if number % PICTURE_EVERY == 0:
                data = mishap.picture(number)
                blobs[digest := hashlib.sha256(data).hexdigest()] = data
                pictures = (Picture(url=f"{articles[place].url}.png", blob=digest),)
                current = articles[place].current.model_copy(update={"pictures": pictures})
                articles[place] = articles[place].model_copy(update={"current": current})
        self.titles |= {
            article.url: article.current.title
            for article, number in zip(articles, numbers, strict=True)
            if number >= self.written or article.url in self.titles
        }
        self.written += count
        retractions = []
        if self.chance.random() < RETRACTED:
            retractions.append(Retraction(url=self.chance.choice(list(self.titles)), reason="Published in error"))
            del self.titles[retractions[0].url]
        self.events.update(revisions=len(numbers) - count, retractions=len(retractions))
        self.unsaved.append(partial(self.site.gather, articles[:count], blobs, retractions))
        return partial(self.site.gather, articles, blobs, retractions)

    def befall(self, number: int) -> None:
        agent, portal, backups = self.site.agent, self.site.portal, self.folder / "backups"
        if number % RECEIPT_DAYS == 1:
            for home in (agent, portal):
                self.run(f"{home.role} backup", partial(mishap.back_up, home, backups))
            self.unsaved, self.shown_at_backup = [], set(self.shown)
        if self.chance.random() < JUNK_FOUND:
            self.events["bad rechecks"] += 1
            _in_child(partial(mishap.recheck_finds_junk, agent, self.chance.choice(list(self.titles))), None)
        if self.chance.random() < FILES_LOST:
            self.events["losses of files"] += 1
            shutil.rmtree(portal.blobs.folder, ignore_errors=True)
        if self.chance.random() < RESTORED:
            self.events["portal restores"] += 1
            _in_child(partial(mishap.restore, portal, backups), None)
            self.shown = set(self.shown_at_backup)
        if self.chance.random() < RESTORED:
            self.events["agent restores"] += 1
            _in_child(partial(mishap.restore, agent, backups), None)
            for step in self.unsaved:
                _in_child(step, None)

    def inspect(self) -> None:
        shown, held, retracted = mishap.survey(self.site.portal)
        self.shown = {part for part in self.shown | shown if part[0] not in retracted}
        self.vanished |= self.shown - held

    def day(self, number: int, articles: int) -> None:
        self.run("gather", self.news(articles))
        self.befall(number)
        self.run("export", partial(self.site.send, stick := self.folder / f"stick-{number}"))
        if (fate := self.chance.random()) < LOST:
            self.events["sticks lost"] += 1
            shutil.rmtree(stick)
        elif fate < LOST + LATE:
            self.events["sticks late"] += 1
            self.late.append(stick)
        else:
            wrong_days = self.chance.choice((-3650, 365)) if self.chance.random() < WRONG_CLOCK else 0
            self.events["wrong clocks"] += bool(wrong_days)
            self.run("import", partial(self.site.take, stick, wrong_days))
            self.delivered.append(stick)
        if self.late and self.chance.random() < 0.2:
            self.run("late import", partial(self.site.take, self.late.pop(0)))
        if self.delivered and self.chance.random() < REPEATED:
            self.events["sticks repeated"] += 1
            self.run("repeated import", partial(self.site.take, self.chance.choice(self.delivered)))
        if number % RECEIPT_DAYS == 0:
            self.return_trip(self.folder / f"receipt-{number}")
        self.inspect()

    def return_trip(self, stick: Path, *, mishaps: bool = True) -> None:
        self.run("return export", partial(self.site.send_receipt, stick), mishaps=mishaps)
        if mishaps and self.chance.random() < LOST:
            self.events["receipts lost"] += 1
        else:
            self.run("return import", partial(self.site.take_receipt, stick), mishaps=mishaps)

    def settle(self) -> None:
        """A stick to reveal the last gaps, a receipt, and a stick to heal them. No full export is made."""
        for name in ("last", "healing"):
            _in_child(partial(self.site.send, self.folder / name), None)
            _in_child(partial(self.site.take, self.folder / name), None)
            self.return_trip(self.folder / f"{name}-receipt", mishaps=False)
        # Only an old stick or a backup has a picture that a revision has dropped from the log.
        for stick in self.delivered if lost_files(self.site.portal) else ():
            _in_child(partial(self.site.take, stick), None)
        self.inspect()


def lost_files(portal: Home) -> int:
    portal_station(portal)
    from intranet_sync.operations.status import portal_status

    return portal_status(portal).missing_files


def _children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _in_child(step: Callable[[], None], kill_after_seconds: float | None) -> bool:
    """False if it was killed."""
    connections.close_all()
    child = multiprocessing.get_context("fork").Process(target=step)
    child.start()
    child.join(kill_after_seconds)
    child.kill()
    child.join()
    if child.exitcode and (child.exitcode > 0 or kill_after_seconds is None):
        sys.exit(f"A step failed with status {child.exitcode}.")
    return child.exitcode == 0


def differences(year: Year) -> list[str]:
    from extranet_agent.operations import doctor as agent_doctor
    from intranet_sync.operations import doctor as portal_doctor

    site = year.site
    portal_station(site.portal)
    from intranet_sync.ferry.status import ferry_status
    from intranet_sync.library.models import Revision

    with closing(connect(site.agent)) as db:
        top = log.top(db)
        fetched = {article.item(): article.current.fetched_at for article in log.articles(db)}
        logged = {
            article.item(): (article.current.title, body_text(site.agent.blobs.get(article.current.body).decode()))
            for article in log.articles(db)
        }
    shown = Revision.objects.filter(shown=True).values_list("article__item", "title", "html")
    library = {item: (title, body_text(html)) for item, title, html in shown}
    print(f"{top} records; {len(logged)} articles in the log, and {len(library)} in the library")
    # The portal rightly goes on showing a revision that a restored agent has forgotten.
    later = {
        item for item, at in Revision.objects.values_list("article__item", "fetched_at") if at > fetched.get(item, at)
    }
    found = [f"article {item} differs" for item in {*logged, *library} - later if logged.get(item) != library.get(item)]
    found += [f"article {item} lost {digest[:12]}" for item, digest in sorted(year.vanished)]
    gathered = {article_item(url): title for url, title in year.titles.items()}
    changed = {item for item in gathered.keys() & logged.keys() if logged[item][0] != gathered[item]}
    if gathered.keys() != logged.keys() or (changed and not year.events["agent restores"]):
        found.append("the log is not what was gathered")
    if any(title == mishap.JUNK for title, _ in library.values()):
        found.append("junk took an article's place")
    if Revision.objects.exclude(article__arrived_at__range=(year.began, datetime.now(UTC))).exists():
        found.append("an arrival is still dated by a wrong clock")
    if list(held := ferry_status(site.portal).agents[0].held) != [(0, top)]:
        found.append(f"the portal holds {held} of {top} records")
    findings = [*agent_doctor.examine(site.agent), *portal_doctor.examine(site.portal)]
    return found + [finding.message.en for finding in findings if finding.state == "problem"]


def report(year: Year) -> None:
    print(", ".join(f"{name}: {count}" for name, count in sorted(year.events.items())))
    print("Median CPU ms of a step in each quarter of the run, and the last over the first")
    for name, seconds in year.cpu_seconds.items():
        if (size := len(seconds) // 4) >= 2:
            quarters = [median(seconds[start * size : (start + 1) * size]) for start in range(4)]
            print(f"{name:16}{''.join(f'{1000 * each:7.0f}' for each in quarters)}   {quarters[3] / quarters[0]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--articles", type=int, default=10, help="new ones a day")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    texts, chance = invented_texts(real_texts(options.data), options.seed), random.Random(options.seed)
    with tempfile.TemporaryDirectory() as name:
        # A rehearsal loads the dictionaries here, so that start-up does not hide a step's growth.
        rehearsal = Year(Site.paired(folder := Path(name, "rehearsal")), folder, texts, chance)
        rehearsal.news(options.articles)()
        for step in (Site.send, Site.take, Site.send_receipt, Site.take_receipt):
            step(rehearsal.site, folder / "stick")
        year = Year(Site.paired(folder := Path(name, "year")), folder, texts, chance)
        # Or each child's collector would copy every page of this process.
        gc.freeze()
        for day in range(1, options.days + 1):
            year.day(day, options.articles)
            print(f"day {day}", end="\r", file=sys.stderr)
        year.settle()
        report(year)
        found = differences(year)
        connections.close_all()
    print("\n".join(found) or "The portal has all that the agent's log has, and all that it ever showed.")
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
