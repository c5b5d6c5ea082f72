"""What came in, what went out and who approved it, over a period or on one stick. It is drawn from the log."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import takewhile

from bundle_format.engine.reports import counted
from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request
from intranet_sync.audit.models import AuditEntry
from intranet_sync.operations.audit_log import Shown, Wanted, shown
from intranet_sync.outbound.checking import approved_payload
from intranet_sync.outbound.describing import Fact, facts_of
from intranet_sync.outbound.models import RELEASE, SUBSCRIPTION, Submission
from intranet_sync.settings.outbound import Outbound
from shared.home import Home
from shared.messages import Message

_RIGHTS = ("account-", "group-", "source", "trust", "key", "stick", "epoch", "init")
_STOPS = {
    "paused": Message("The word to pause a subscription", "暂停订阅的指令"),
    "ended": Message("The word to end a subscription", "结束订阅的指令"),
}


@dataclass(frozen=True)
class Item:
    """One record of a return bundle."""

    what: Message
    id: str
    approval: Shown | None = None
    facts: list[Fact] = field(default_factory=list)
    """Empty once it has been edited: the log keeps only the hash of what was approved."""
    cleared: list[Shown] = field(default_factory=list)


@dataclass
class Report:
    came_in: list[tuple[Shown, Message]] = field(default_factory=list)
    went_out: list[tuple[Shown, list[Item]]] = field(default_factory=list)
    incidents: list[Shown] = field(default_factory=list)
    rights: list[Shown] = field(default_factory=list)
    readers: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each person: downloads, hours in which a token was used, and refused sign-ins."""
    articles: int = 0

    @property
    def releases(self) -> int:
        return len({item.id for _, items in self.went_out for item in items if item.id.startswith(Release.kind)})

    @property
    def reader_rows(self) -> list[tuple[str, int, int, int]]:
        return [(name, one["download"], one["token-use"], one["sign-in"]) for name, one in sorted(self.readers.items())]


def report_on(home: Home, wanted: Wanted) -> Report:
    report = Report()
    for one in wanted.entries():
        action, outcome = one.entry.action, one.entry.outcome
        if action in ("download", "token-use") or (action, outcome) == ("sign-in", "refused"):
            report.readers[one.entry.actor][action] += 1
        elif action == "import" and outcome in ("imported", "partial"):
            report.came_in.append((one, counted(one.details.get("counts", {}))))
        elif (action, outcome) == ("import", "volume applied"):
            report.articles += one.details.get("changes", {}).get("added", 0)
        elif (action, outcome) == ("export", "written"):
            report.went_out.append((one, _items(home, one)))
        elif (
            one.is_alarm
            or outcome in ("other files found", "rejected")
            or (action, outcome) == ("quarantine", "released")
        ):
            report.incidents.append(one)
        elif action.startswith(_RIGHTS) or (action == "backup" and outcome != "made"):
            report.rights.append(one)
    return report


def _items(home: Home, written: Shown) -> list[Item]:
    """An export holds the ferry's lock, so the check and the start just before it are its own."""
    earlier = AuditEntry.objects.filter(number__lt=written.entry.number).order_by("-number")
    checked, started = (
        next(shown(earlier.filter(action="export", outcome=name)[:1]), None) for name in ("cleared", "started")
    )
    skipped, last = started.details.get("skipped", []) if started else [], written.details.get("range", [0])[-1]
    items = []
    for record in checked.details.get("records", []) if checked else ():
        name = record["item"]
        if name in skipped or record.get("sequence", 0) > last or not name.startswith((Release.kind, Request.kind)):
            continue
        if record.get("state") in _STOPS:
            items.append(Item(_STOPS[record["state"]], name))
            continue
        history = earlier.filter(action__in=(RELEASE, SUBSCRIPTION), details__contains=f'"item": "{name}"')
        approval = next(shown(history.filter(outcome="approved")[:1]), None)
        submission, facts, cleared = Submission.named_by(name).first(), [], []
        if approval:
            if submission and submission.content_hash == approval.details.get("sha256"):
                facts = facts_of(approved_payload(submission), home.settings(Outbound))
            cleared = list(
                takewhile(
                    lambda one: one.entry.outcome == "passage cleared",
                    shown(history.filter(number__lt=approval.entry.number)),
                )
            )
        what = Message("Release", "外发") if name.startswith(Release.kind) else Message("Subscription", "订阅")
        items.append(Item(what, name, approval, facts, cleared[::-1]))
    return items
