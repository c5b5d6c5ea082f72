"""The two sides of the soak."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bench import soak_mishaps as mishap
from bundle_format.engine import lineage
from bundle_format.engine.standing import standing
from bundle_format.engine.station import Station
from bundle_format.engine.trusting import enrol
from bundle_format.payloads.article import Article, Retraction
from bundle_format.statements import Identity
from extranet_agent.ferry.station import open_station as agent_station
from extranet_agent.operations import ferry
from extranet_agent.operations import setup as agent_setup
from extranet_agent.operations.agent import Agent
from extranet_agent.store import log, stories
from extranet_agent.store.database import connect, transaction
from intranet_sync.ledger.station import open_station as portal_station
from intranet_sync.operations import setup as portal_setup
from shared.disarm.markup import body_text
from shared.duplicates.storage import Document
from shared.home import Home


@dataclass
class Site:
    """Both sides, and the steps that their operators take."""

    agent: Home
    portal: Home

    @classmethod
    def paired(cls, folder: Path) -> "Site":
        site = cls(agent_setup.initialise(folder / "agent"), portal_setup.initialise(folder / "portal"))
        enrol(portal_station(site.portal), Identity.read(site.agent.path))
        with agent_station(site.agent) as station:
            enrol(station, Identity.read(site.portal.path))
        return site

    def gather(self, articles: list[Article], blobs: dict[str, bytes], retractions: list[Retraction]) -> None:
        for data in blobs.values():
            self.agent.blobs.put(data)
        self.agent.blobs.sync()
        with closing(connect(self.agent)) as db:
            finder = stories.open_finder(self.agent, db)
            for article in articles:
                text = body_text(blobs[article.current.body].decode())
                with transaction(db):
                    if log.put(db, article):
                        finder.place([Document(article.item(), article.current.title, text, None)])
            for retraction in retractions:
                log.put(db, retraction)
            finder.save()

    def send(self, stick: Path) -> None:
        stick.mkdir(exist_ok=True)
        with Agent(self.agent) as agent:
            ferry.export(agent, stick)

    def take(self, stick: Path, wrong_days: int = 0) -> None:
        station = portal_station(self.portal)
        from intranet_sync.ferry.importer import import_path

        if wrong_days:
            mishap.set_portal_clock(wrong_days)
        import_path(self.portal, stick)
        if _adopt(station):
            import_path(self.portal, stick)

    def send_receipt(self, stick: Path) -> None:
        [agent] = portal_station(self.portal).peers
        from intranet_sync.ferry import returning

        stick.mkdir(exist_ok=True)
        returning.export(self.portal, stick, agent)

    def take_receipt(self, stick: Path) -> None:
        with Agent(self.agent) as opened:
            ferry.import_path(opened, stick)
            if _adopt(opened.station):
                ferry.import_path(opened, stick)


def _adopt(station: Station) -> bool:
    """The newest epoch that waits, as an operator who knows of the restore would."""
    waiting = [arrival for peer in station.peers for arrival in standing(station, peer).quarantined]
    if waiting:
        lineage.adopt(station, max(waiting, key=lambda arrival: arrival.epoch).bundle)
    return bool(waiting)
