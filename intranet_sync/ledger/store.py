"""The portal's database, as the ferry's engines see it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import QuerySet

from bundle_format.engine.station import Held
from intranet_sync.audit import trail
from intranet_sync.ledger.models import STAGED_ITEMS, HeldItem, Note
from intranet_sync.library.models import Article
from intranet_sync.library.transactions import drop_mark, in_batches, mark, set_mark, writing
from intranet_sync.turns import give_way
from shared.audit import Entry

_COLUMNS = [field.name for field in fields(Held)]
_HOLD = (
    f"INSERT INTO {HeldItem._meta.db_table} (sender, {', '.join(_COLUMNS)}) VALUES (%s{', %s' * len(_COLUMNS)}) "
    f"ON CONFLICT (sender, item) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[1:])}"
)
_FEW_ROWS = 500


def _held(rows: QuerySet[HeldItem]) -> list[Held]:
    return [Held(*row) for row in rows.values_list(*_COLUMNS)]


def _hold(sender: str, rows: Sequence[Held]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(_HOLD, [(sender, *values) for values in map(attrgetter(*_COLUMNS), rows)])


def _stage(sender: str, rows: Sequence[Held]) -> None:
    """Of items that are not held yet. Nobody sees them until the mark goes."""
    set_mark(STAGED_ITEMS, str((HeldItem.objects.order_by("-id").values_list("id", flat=True).first() or 0) + 1))
    for batch in in_batches(rows):
        with writing(unseen=True):
            _hold(sender, batch)


def _drop_staged() -> None:
    """What a volume that was never applied has left."""
    if first := mark(STAGED_ITEMS):
        for batch in in_batches(list(HeldItem._base_manager.filter(id__gte=int(first)).values_list("id", flat=True))):
            with writing(unseen=True):
                HeldItem.objects.filter(id__in=batch).delete()
        drop_mark(STAGED_ITEMS)


class PortalStore:
    def __init__(self, actor: str | None, stick: str = "") -> None:
        self.actor = actor
        self._handling = {"stick": stick} if stick else {}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not connection.in_atomic_block:
            give_way(connections[DEFAULT_DB_ALIAS])
        with transaction.atomic():
            yield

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

    def prepare_hold(self, sender: str, rows: Sequence[Held], repeats: Sequence[Held]) -> Callable[[], object]:
        _drop_staged()
        last = [*rows, *repeats]
        if len(last) > _FEW_ROWS:
            for batch in in_batches(repeats):
                with writing(unseen=True):
                    _hold(sender, batch)
            known = self.held(sender, [row.item for row in rows])
            _stage(sender, [row for row in rows if row.item not in known])
            last = [row for row in rows if row.item in known]

        def hold() -> None:
            drop_mark(STAGED_ITEMS)
            _hold(sender, last)

        return hold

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
