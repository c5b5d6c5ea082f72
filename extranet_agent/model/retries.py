"""When a lead is next due. Values in, values out."""

from datetime import datetime, timedelta

from extranet_agent.model.stored_lead import StoredLead
from extranet_agent.settings.gathering import Gathering
from shared.clocks import SLACK

# A feed can name a page some minutes before every server has it.
TRIES_AT_A_MISSING_PAGE = 3


def next_try(attempts: int, now: datetime, retry_after_seconds: float, settings: Gathering) -> datetime | None:
    """After that many failures. None when it is time to give up."""
    if attempts > len(settings.retry_hours):
        return None
    return now + max(timedelta(hours=settings.retry_hours[attempts - 1]), timedelta(seconds=retry_after_seconds))


def believed_start(lead: StoredLead, published: datetime | None, now: datetime) -> datetime:
    """When the page was had, or now if a wrong clock must have said so."""
    had_at = lead.had_at or now
    earlier = (at for at in (lead.first_seen, published) if at and at <= now + SLACK)
    return now if had_at > now or any(had_at + SLACK < at for at in earlier) else had_at


def next_check(had_at: datetime, published: datetime | None, now: datetime, settings: Gathering) -> datetime | None:
    """The first check of the slowing series that is still ahead, so that downtime causes no burst."""
    if published and had_at - published > timedelta(days=settings.recheck_max_age_days):
        return None
    moments = (had_at + timedelta(hours=hours) for hours in sorted(settings.recheck_hours))
    return next((moment for moment in moments if moment > now), None)
