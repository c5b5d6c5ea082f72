"""How the portal stands as a whole."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from bundle_format.engine.metrics import add_ferry
from intranet_sync.ferry.status import FerryStatus, ferry_status
from intranet_sync.library.intake.lost_files import lost_files
from intranet_sync.library.models import Quarantined, Source
from intranet_sync.library.reading.files import Backlog, backlog
from intranet_sync.library.reading.statistics import totals
from shared.home import Home
from shared.losses import missing_files_warning
from shared.messages import Message
from shared.metrics import Gauges


@dataclass(frozen=True)
class PortalStatus:
    articles: int
    stories: int
    ferry: FerryStatus
    backlog: Backlog
    home: Home

    @cached_property
    def missing_files(self) -> int:
        """Counted only when asked for, since it lists the whole store."""
        return len(lost_files(self.home))

    @property
    def warnings(self) -> list[Message]:
        lost = [missing_files_warning(self.home, self.missing_files)] if self.missing_files else []
        return self.ferry.warnings + lost


def portal_status(home: Home) -> PortalStatus:
    return PortalStatus(*totals(), ferry_status(home), backlog(), home)


def portal_metrics(home: Home) -> Gauges:
    gauges, status = Gauges(home), portal_status(home)
    quarantined = Quarantined.objects.filter(state=Quarantined.State.HELD).count()
    states = Counter(Source.objects.exclude(state="removed").values_list("state", flat=True))
    gauges.add_library(status.articles, status.stories, quarantined, states)
    gauges.add("unread_files", "Attachments and scans that wait to be read.", status.backlog.files)
    add_ferry(gauges, status.ferry.agents)
    return gauges
