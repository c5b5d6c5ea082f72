"""The portal's database, as the ferry's engines see it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, fields
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from bundle_format.engine.station import Held
from intranet_sync.audit import trail
from intranet_sync.ledger.models import HeldItem, Note
from intranet_sync.library.models import Article
from intranet_sync.library.transactions import in_batches
from shared.audit import Entry

_COLUMNS = [field.name for field in fields(Held)]


def _held(rows: QuerySet[HeldItem]) -> list[Held]:
    return [Held(*row) for row in rows.values_list(*_COLUMNS)]


class PortalStore:
    def __init__(self, actor: str | None, stick: str = "") -> None:
        self.actor = actor
        self._handling = {"stick": stick} if stick else {}

    def transaction(self) -> AbstractContextManager[object]:
        return transaction.atomic()

    def audit(self, action: str, outcome: str, /, **details: Any) -> None:
        trail.record(action, outcome, actor=self.actor, **(self._handling | details))

    def entries(self) -> Iterator[Entry]:
        return trail.entries()

    def read(self, name: str) -> str | None:
        return Note.objects.filter(name=name).values_list("text", flat=True).first()

    def write(self, name: str, text: str) -> None:
        Note(name, text).save()

    def scan(self, prefix: str) -> list[str]:
        return list(Note.objects.filter(name__startswith=prefix).values_list("text", flat=True))

    def held(self, sender: str, items: Collection[str]) -> dict[str, Held]:
        batches = (_held(HeldItem.objects.filter(sender=sender, item__in=batch)) for batch in in_batches(items))
        return {row.item: row for batch in batches for row in batch}

    def hold(self, sender: str, rows: Sequence[Held]) -> None:
        for batch in in_batches(rows):
            HeldItem.objects.bulk_create(
                (HeldItem(sender=sender, **asdict(row)) for row in batch),
                update_conflicts=True,
                unique_fields=("sender", "item"),
                update_fields=[name for name in _COLUMNS if name != "item"],
            )

    def kept(self, sender: str, after: str, limit: int) -> list[Held]:
        return _held(
            HeldItem.objects.filter(sender=sender, line__isnull=False, item__gt=after).order_by("item")[:limit]
        )

    def count_kept(self, sender: str) -> int:
        return HeldItem.objects.filter(sender=sender, line__isnull=False).count()

    def delivered(self, sender: str, bundle: str) -> list[tuple[str, str]]:
        rows = HeldItem.objects.filter(sender=sender, bundle=bundle)
        urls = dict(Article.objects.filter(item__in=rows.values("item")).values_list("item", "url"))
        return [(row.kind, urls.get(row.item, row.item)) for row in _held(rows.order_by("sequence"))]
