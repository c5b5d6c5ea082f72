"""Keeps the portal's record of each sender's sources."""

from collections.abc import Collection, Iterable

from bundle_format.payloads.article import Finding
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library import limits
from intranet_sync.library.intake.disarming import MAX_LABEL, moment, reason_json
from intranet_sync.library.models import Source
from intranet_sync.library.transactions import in_steps, storable, writing

_MOST_FAILURES = 10**9
_MOST_PLACES = 10


def record_health(sender: str, health: SourceHealth) -> None:
    """The sender's own word on a source, which outranks the names that findings carry."""
    source, is_new = Source.objects.update_or_create(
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
    limits.admit(source, _places(health), health.limited, is_new=is_new)


def meet_sources(sender: str, findings: Collection[Finding], healths: Iterable[SourceHealth]) -> dict[str, int]:
    """As `source_numbers`, ahead of the volume. The health of a source that is known already waits for the volume."""
    unknown = {one.source_id for one in findings} - set(
        Source.objects.filter(sender=sender).values_list("identifier", flat=True)
    )
    for health in healths:
        if health.source_id in unknown:
            with writing(unseen=True):
                record_health(sender, health)
    numbers: dict[str, int] = {}
    for step in in_steps({(one.source_id, one.places, one.limited): one for one in findings}.values()):
        with writing(unseen=True):
            numbers |= source_numbers(sender, step)
    return numbers


def source_numbers(sender: str, findings: Iterable[Finding]) -> dict[str, int]:
    """The row of each source that the findings name, made if it is new."""
    named = {(finding.source_id, finding.places, finding.limited): finding for finding in findings}
    numbers = {}
    for finding in named.values():
        source, is_new = Source.objects.get_or_create(
            sender=sender,
            identifier=storable(finding.source_id, MAX_LABEL),
            defaults={
                "name": storable(finding.source_name, MAX_LABEL),
                "category": storable(finding.category, MAX_LABEL),
            },
        )
        limits.admit(source, _places(finding), finding.limited, is_new=is_new)
        numbers[finding.source_id] = source.id
    return numbers


def _places(said: Finding | SourceHealth) -> list[str]:
    return [storable(place, 64) for place in said.places[:_MOST_PLACES]]
