"""Requests of whoever administers this machine. No account is behind them, and none approves them."""

from bundle_format.payloads.request import Wish
from intranet_sync.ledger.addressees import addressee
from intranet_sync.ledger.one_way import require_return_trip
from intranet_sync.outbound import submissions
from intranet_sync.outbound.grades import grades_of
from intranet_sync.outbound.input import address_in
from intranet_sync.outbound.models import ENDED, Submission
from intranet_sync.outbound.progress import SubmissionProgress, progress_of
from intranet_sync.settings.outbound import Outbound
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message
from shared.urls import canonical

_SHORTEST_ID = 4


def add(home: Home, location: str, *, once: bool = False, agent: str | None = None) -> tuple[Submission, bool]:
    """At the lowest grade. Also says whether it is new: a source is not asked for twice. Raises GapferryError."""
    require_return_trip(home)
    address, agent_id = address_in(location), addressee(home, agent)
    wish = Wish(addresses=(address,), once=once)
    earlier = Submission.objects.filter(by_command=True, name=address, agent=agent_id).exclude(state=ENDED)
    if not once and (same := next((one for one in earlier.exclude(approved_hash="") if one.wish == wish), None)):
        return same, False
    draft = submissions.Draft(address, wish, agent_id, grades_of(home.settings(Outbound))[0].name, authorised=True)
    return submissions.submit_by_command(home, draft), True


def listed(home: Home) -> list[tuple[Submission, SubmissionProgress]]:
    require_return_trip(home)
    return [(one, progress_of(home, one)) for one in Submission.objects.filter(by_command=True).order_by("id")]


def set_state(home: Home, reference: str, state: str) -> Submission:
    """`reference` is an open request's address, or the start of its id. Raises GapferryError."""
    require_return_trip(home)
    reference = reference.encode(errors="replace").decode().strip()
    addresses = (canonical(reference), canonical(f"https://{reference}"))
    found = [
        one
        for one in Submission.objects.filter(by_command=True).exclude(state=ENDED)
        if one.name in addresses or (len(reference) >= _SHORTEST_ID and one.token.startswith(reference.lower()))
    ]
    if len(found) != 1:
        raise InputError(
            Message(
                "That does not name exactly one open request. Give an id from `gapferry portal source list`.",
                "无法据此确定唯一一个未结束的请求。请使用 `gapferry portal source list` 列出的编号。",
            )
        )
    return submissions.set_state(home, None, found[0], state)
