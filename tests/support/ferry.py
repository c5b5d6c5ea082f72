"""Real agents and portals in this process, with articles put straight into the agent's log."""

import json
import random
import shutil
from contextlib import closing, nullcontext
from datetime import timedelta

from django.db import connections

from bundle_format.engine import lineage, trusting
from bundle_format.engine.standing import standings
from bundle_format.payloads.article import Article, Revision
from bundle_format.statements import Identity
from extranet_agent.ferry import station as agent_station
from extranet_agent.operations import agent as operations
from extranet_agent.operations import ferry, retracting
from extranet_agent.operations import setup as agent_setup
from extranet_agent.store import audit, log
from extranet_agent.store.database import connect
from intranet_sync.audit import trail
from intranet_sync.database import DATABASE
from intranet_sync.ferry import importer as portal_importer
from intranet_sync.ferry import returning
from intranet_sync.ledger import station as portal_station
from intranet_sync.ledger.addressees import addressees
from intranet_sync.library import models
from intranet_sync.operations import setup as portal_setup
from shared.home import Home
from tests.support.library import WHEN


def url_of(name):
    return f"https://news.example/{name}"


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def said(report):
    """All that an import told its operator."""
    notes = [note for outcome in report.outcomes for note in outcome.notes]
    return "\n".join(message.en for message in (*notes, *report.notes, *report.warnings))


def states(report):
    return [outcome.state for outcome in report.outcomes]


class Side:
    def __init__(self, home):
        self.home = home

    @property
    def statement(self):
        return Identity.read(self.home.path).statement

    def do(self, operation, *args, **options):
        """Call an engine function on this side's station."""
        with self.station() as station:
            return operation(station, *args, **options)

    def trust(self, other):
        self.do(trusting.enrol, Identity.read(other.home.path))

    def take(self, path, **options):
        """Import a path, or the bundle of an export."""
        with self.station():
            return self.import_path(getattr(path, "path", path), **options)

    def adopt(self, exported):
        self.do(lineage.adopt, exported.bundle)

    def standing(self):
        [only] = self.do(standings)
        return only

    def copy(self, name):
        """This side, as a copy of its folder would bring it back."""
        connections.close_all()
        return type(self)(Home.open(self.home.role, shutil.copytree(self.home.path, self.home.path.with_name(name))))

    def stick(self):
        path = self.home.path.with_name("U 盘")
        path.mkdir(exist_ok=True)
        return path

    def audited(self, action):
        """The outcome and details of each such entry."""
        return [(entry.outcome, json.loads(entry.details)) for entry in self.entries() if entry.action == action]


class Agent(Side):
    @classmethod
    def new(cls, path):
        return cls(agent_setup.initialise(path, name=path.name))

    def station(self):
        return agent_station.open_station(self.home)

    def operate(self, operation, *args, **options):
        with operations.Agent(self.home) as agent:
            return operation(agent, *args, **options)

    def import_path(self, path, **options):
        return self.operate(ferry.import_path, path, **options)

    def gather(self, *names, revision=0, text=None, noise_bytes=0):
        """`noise_bytes` adds an HTML comment that makes the volume big, and that the portal drops."""
        for name in names:
            body = f"<p>{text or f'第 {name} 号通知，修订 {revision}。'}</p>"
            if noise_bytes:
                body += f"<!--{random.Random(str(name)).randbytes(noise_bytes // 2).hex()}-->"
            current = Revision(
                title=f"{name} 修订 {revision}",
                body=self.home.blobs.put(body.encode()),
                fetched_at=WHEN + timedelta(hours=revision),
            )
            self.put(Article(url=url_of(name), current=current, first_seen=WHEN))

    def put(self, payload):
        with closing(connect(self.home)) as db:
            return log.put(db, payload)

    def retract(self, name):
        return self.operate(retracting.retract, url_of(name), "Published in error")

    def export(self, media=None, **options):
        return self.operate(ferry.export, media or self.stick(), **options)

    def ship(self, *names, **options):
        self.gather(*names)
        return self.export(**options)

    def entries(self):
        with closing(connect(self.home)) as db:
            return list(audit.entries(db))


class Portal(Side):
    @classmethod
    def new(cls, path, blank_database):
        shutil.copy(blank_database, Home.create("portal", path).path / DATABASE)
        return cls(portal_setup.initialise(path, name=path.name))

    def station(self):
        return nullcontext(portal_station.open_station(self.home))

    def import_path(self, path, **options):
        return portal_importer.import_path(self.home, path, **options)

    def export(self, media=None, **options):
        with self.station():
            [agent] = addressees(self.home)
            return returning.export(self.home, media or self.stick(), agent, **options)

    def titles(self):
        """By the names given to `Agent.gather`."""
        with self.station():
            return {
                url.removeprefix(url_of("")): title for url, title in models.Article.objects.values_list("url", "title")
            }

    def names(self):
        return "".join(sorted(self.titles()))

    def state(self):
        """What must not depend on the order of deliveries."""
        with self.station():
            retracted = set(models.Retracted.objects.values_list("url", flat=True))
        return self.titles(), retracted, self.standing().held

    def entries(self):
        with self.station():
            return list(trail.entries())


def pair(agent, portal):
    portal.trust(agent)
    agent.trust(portal)
