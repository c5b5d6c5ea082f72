"""Every text and file that the portal once showed can still be reached, unless it was retracted or expired.

Fetches go through the agent's own recorder, with no web. A restored portal answers for what its backup had shown.
"""

import hashlib
import itertools
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from bundle_format.payloads.article import article_item
from extranet_agent.gathering.refetching import seek_lost_files
from extranet_agent.gathering.results import Recorder
from extranet_agent.gathering.tally import Tally
from extranet_agent.model.particulars import Particulars
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import Offer, StoredLead
from extranet_agent.operations import agent as operations
from extranet_agent.operations import backups as agent_backups
from extranet_agent.operations import ferry
from extranet_agent.pages.jobs import Content, FetchedFile, Job, JobOutcome, Result
from extranet_agent.store import leads, sources
from intranet_sync.library.models import Article, Picture, Retracted
from intranet_sync.library.reading.article import read_article
from intranet_sync.library.reading.search.results import search
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.library.visibility import Viewer
from intranet_sync.operations import backups as portal_backups
from intranet_sync.operations.status import portal_status
from shared.errors import HomeError
from shared.messages import Message
from tests.support.documents import picture_bytes
from tests.support.ferry import Agent, Portal, pair, states, url_of
from tests.support.gathering import prose

NAMES = st.sampled_from("ab")
SIDES = st.sampled_from(["agent", "portal"])
SOURCE = Source(id="news", name="News", kind="feed", location=url_of("feed"))
JUNK = "Back soon"
WIDTHS = itertools.cycle(range(120, 200))


class Keeping(RuleBasedStateMachine):
    def __init__(self, folder, blank_database, patch):
        super().__init__()
        self.folder, self.numbers = folder, itertools.count(1)
        self.agent, self.portal = Agent.new(folder / "agent"), Portal.new(folder / "portal", blank_database)
        pair(self.agent, self.portal)
        self.agent.operate(lambda agent: sources.save(agent.db, SOURCE))
        self.ahead = {"agent": timedelta(), "portal": timedelta()}
        patch.setattr(timezone, "now", lambda: self.now("portal"))
        self.pages, self.sticks, self.shown, self.shown_at_backup = {}, [], set(), set()

    def now(self, side="agent"):
        return datetime.now(UTC) + self.ahead[side]

    def fetch(self, name, title=None, lines=(), picture=None):
        """With no title, the fetch fails."""
        url, offer, now = url_of(name), Offer(title=f"Lead {name}", snippet=f"Snippet{name}"), self.now()
        result = Result(outcome=JobOutcome.FAILED, reason=Message("No answer.", "无应答。"))
        if title:
            body = "".join(f"<p>{line}</p>" for line in lines)
            content = Content(
                title=title,
                body=body,
                content_hash=hashlib.sha256(body.encode()).hexdigest(),
                particulars=Particulars(),
                pictures=[FetchedFile(url=url_of("p.png"), data=picture)] if picture else [],
            )
            result = Result(outcome=JobOutcome.ARTICLE, content=content, final_url=url)
        with operations.Agent(self.agent.home) as agent:
            lead = leads.get(agent.db, article_item(url))
            if title == JUNK and not (lead and lead.had_at):
                return
            if lead is None:
                leads.save(agent.db, StoredLead(url, offer, now))
                leads.add_finding(agent.db, article_item(url), SOURCE.id, "", "")
            seek_lost_files(agent.home, agent.db, now)
            Recorder(agent.home, agent.db, Tally()).record([(Job(url=url, offer=offer, sources=[SOURCE]), result)], now)

    @initialize()
    def begin(self):
        self.fetch("b")
        self.change("a", "replaced", True)
        self.back_up()

    @rule(name=NAMES, how=st.sampled_from(["corrected", "shortened", "replaced"]), pictured=st.booleans())
    def change(self, name, how, pictured):
        number = next(self.numbers)
        title, lines, _ = self.pages.get(name) or (None, [], None)
        if how == "replaced" or len(lines) < 4:
            title, lines = f"Report {number}", prose(number, 6)
        lines = [*lines[: -2 if how == "shortened" else -1], f"Version{number}x says so."]
        self.pages[name] = title, lines, picture_bytes(size=(next(WIDTHS), 120)) if pictured else None
        self.fetch(name, *self.pages[name])
        self.carry()

    @rule(name=NAMES, teaser=st.booleans())
    def bad_recheck(self, name, teaser):
        self.fetch(name, JUNK, [self.pages[name][1][0][:80] if teaser and name in self.pages else "", "Try later."])
        self.carry()

    @rule(name=NAMES)
    def retract(self, name):
        self.agent.retract(name)

    def carry(self):
        with operations.Agent(self.agent.home, clock=self.now) as agent:
            self.sticks.append(exported := ferry.export(agent, self.agent.stick()))
        if states(self.portal.take(exported)) == ["quarantined"]:
            self.portal.adopt(exported)
            self.portal.take(exported)
        self.nothing_once_shown_is_out_of_reach()

    @rule()
    def return_trip(self):
        if states(self.agent.take(receipt := self.portal.export())) == ["quarantined"]:
            self.agent.adopt(receipt)
            self.agent.take(receipt)
        self.carry()

    @rule()
    def back_up(self):
        agent_backups.back_up(self.agent.home, self.folder / "backups", keep=1)
        portal_backups.back_up(self.portal.home, self.folder / "backups", keep=1)
        self.shown_at_backup = set(self.shown)

    @rule(side=SIDES)
    def restore(self, side):
        into = self.folder / f"{side}-{next(self.numbers)}"
        if side == "agent":
            self.agent = Agent(agent_backups.restore(self.folder / "backups", into).home)
        else:
            self.portal = Portal(portal_backups.restore(self.folder / "backups", into).home)
            self.shown = set(self.shown_at_backup)
        # So that no epoch is used twice.
        self.back_up()
        self.carry()

    @rule(side=SIDES)
    def lose_files(self, side):
        shutil.rmtree(getattr(self, side).home.blobs.folder, ignore_errors=True)

    @rule(side=SIDES, days=st.sampled_from([-3650, -400, 0, 400]))
    def set_clock(self, side, days):
        self.ahead[side] = timedelta(days)

    @rule()
    def expire_nothing(self):
        """No article is a year old, though two clocks that are wrong alike cannot be found out."""
        with self.portal.station(), suppress(HomeError):
            assert expire(self.portal.home, 1000).articles == 0

    @invariant()
    def nothing_once_shown_is_out_of_reach(self):
        reachable = set()
        with self.portal.station():
            for item in Article.objects.values_list("item", flat=True):
                found = read_article(Viewer(), item)
                assert found.article.title != JUNK
                for revision in found.revisions:
                    parts = {(item, revision.html), *((item, one.original) for one in revision.pictures.all())}
                    reachable |= parts
                    if revision.shown:
                        self.shown |= parts
            retracted = set(Retracted.objects.values_list("item", flat=True))
        self.shown = {part for part in self.shown if part[0] not in retracted}
        assert self.shown <= reachable

    def teardown(self):
        self.ahead = dict.fromkeys(self.ahead, timedelta())
        self.carry()
        self.portal.take(self.agent.stick())
        assert portal_status(self.portal.home).missing_files == 0
        assert all(self.portal.home.blobs.get(blob) for blob in Picture.objects.values_list("blob", flat=True))
        for _, html in self.shown:
            if "Version" in html:
                assert search(Viewer(), html.rpartition("<p>")[2].split()[0]).total
        latest = self.now() + timedelta(1)
        assert all(one.date < latest and one.arrived_at < latest for one in Article.objects.all())


@pytest.mark.slow
def test_nothing_that_was_shown_is_lost(tmp_path_factory, blank_portal_database, monkeypatch):
    run_state_machine_as_test(
        lambda: Keeping(tmp_path_factory.mktemp("keeping"), blank_portal_database, monkeypatch),
        settings=settings(max_examples=4, stateful_step_count=12),
    )
