"""Keeps the portal's record of each sender's sources."""

from collections.abc import Iterable

from bundle_format.payloads.article import Finding
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.intake.disarming import MAX_LABEL, moment, reason_json
from intranet_sync.library.models import Source
from intranet_sync.library.transactions import storable

_MOST_FAILURES = 10**9


def record_health(sender: str, health: SourceHealth) -> None:
    """The sender's own word on a source, which outranks the names that findings carry."""
    Source.objects.update_or_create(
        sender=sender,
        identifier=storable(health.source_id, MAX_LABEL),
        defaults={
            "name": storable(health.name, MAX_LABEL),
            "kind": storable(health.source_kind, MAX_LABEL),
            "category": storable(health.category, MAX_LABEL),
            "state": storable(health.state, MAX_LABEL),
            "detail": reason_json(health.detail),
            "last_success": health.last_success and moment(health.last_success),
            "last_lead": health.last_lead and moment(health.last_lead),
            "failures": min(max(health.failures, 0), _MOST_FAILURES),
        },
    )


def source_numbers(sender: str, findings: Iterable[Finding]) -> dict[str, int]:
    """The row of each source that the findings name, made if it is new."""
    named = {finding.source_id: finding for finding in findings}
    known = dict(Source.objects.filter(sender=sender).values_list("identifier", "id"))
    return {
        identifier: known.get(identifier)
        or Source.objects.get_or_create(
            sender=sender,
            identifier=storable(identifier, MAX_LABEL),
            defaults={
                "name": storable(finding.source_name, MAX_LABEL),
                "category": storable(finding.category, MAX_LABEL),
            },
        )[0].id
        for identifier, finding in named.items()
    }
