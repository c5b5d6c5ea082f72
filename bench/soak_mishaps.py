"""What befalls the soak's machines, beside kills and lost sticks, and the check that none of it loses anything."""

import io
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.utils import timezone
from PIL import Image

from bundle_format.payloads.article import article_item
from extranet_agent.gathering.results import Recorder
from extranet_agent.gathering.tally import Tally
from extranet_agent.model.particulars import Particulars
from extranet_agent.model.stored_lead import LeadState, Offer, StoredLead
from extranet_agent.operations import backups as agent_backups
from extranet_agent.pages.jobs import Content, Job, JobOutcome, Result
from extranet_agent.store import leads, log
from extranet_agent.store.database import connect
from intranet_sync.ledger.station import open_station
from intranet_sync.operations import backups as portal_backups
from shared.home import Home

JUNK = "系统维护公告"

Part = tuple[str, str]
"""An item, and the hash of a text or picture as it crossed."""


def picture(number: int) -> bytes:
    Image.new("RGB", (120 + number % 500, 120 + number // 500), "teal").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def recheck_finds_junk(home: Home, url: str) -> None:
    now = datetime.now(UTC)
    content = Content(
        title=JUNK, body="<p>本站正在升级，请稍后再试。</p>", content_hash="junk", particulars=Particulars()
    )
    with closing(connect(home)) as db:
        if log.knows(db, article_item(url)):
            leads.save(db, StoredLead(url, Offer(), now, LeadState.GATHERED, had_at=now))
            result = Result(outcome=JobOutcome.ARTICLE, content=content, final_url=url)
            Recorder(home, db, Tally()).record([(Job(url=url, offer=Offer(), sources=()), result)], now)


def back_up(home: Home, folder: Path) -> None:
    (agent_backups.back_up if home.role == "agent" else portal_backups.back_up)(home, folder, keep=2)


def restore(home: Home, folder: Path) -> None:
    """In place. The backup that follows keeps an epoch from being used twice."""
    shutil.rmtree(home.path)
    (agent_backups.restore if home.role == "agent" else portal_backups.restore)(folder, home.path)
    back_up(home, folder)


def set_portal_clock(days: int) -> None:
    """For the rest of this process."""
    timezone.now = lambda: datetime.now(UTC) + timedelta(days)


def survey(portal: Home) -> tuple[set[Part], set[Part], set[str]]:
    """What the portal shows, all that it holds, and the items that were retracted."""
    open_station(portal)
    from intranet_sync.library.models import Picture, Retracted, Revision

    rows = [
        *Revision.objects.values_list("shown", "article__item", "original"),
        *Picture.objects.values_list("revision__shown", "revision__article__item", "original"),
    ]
    retracted = set(Retracted.objects.values_list("item", flat=True))
    return {row[1:] for row in rows if row[0]}, {row[1:] for row in rows}, retracted
