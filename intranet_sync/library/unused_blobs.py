"""Deletes the blobs that the library no longer names.

Rows go in a transaction and files cannot, so a blob is first noted as discarded, and swept once that is committed.
Only noted blobs are ever deleted: the store also holds what other parts of the portal put there.
"""

from collections.abc import Iterable

from django.apps import apps
from django.db.models import QuerySet

from intranet_sync.library.models import Attachment, Discarded, FileText, Picture, Quarantined, Revision
from intranet_sync.library.transactions import in_batches
from shared.home import Home


def discard(blobs: Iterable[str]) -> None:
    Discarded.objects.bulk_create((Discarded(blob=blob) for blob in set(blobs) if blob), ignore_conflicts=True)


def discard_files(revisions: QuerySet[Revision]) -> None:
    for model in (Picture, Attachment):
        discard(model.objects.filter(revision__in=revisions).values_list("blob", flat=True))


def sweep(home: Home) -> None:
    """The caller holds the import lock, since an import stores its blobs before the rows that name them."""
    for batch in in_batches(list(Discarded.objects.values_list("blob", flat=True))):
        unused = set(batch) - named_blobs(batch)
        FileText.objects.filter(file__in=unused).delete()
        for blob in unused:
            try:
                home.blobs.delete(blob)
            except PermissionError:
                batch.remove(blob)  # Windows, while someone downloads it. The next sweep tries again.
        Discarded.objects.filter(blob__in=batch).delete()


def named_blobs(among: list[str] | None = None) -> set[str]:
    """Any model of any app keeps a blob by naming it in a field called `blob`."""
    named: set[str] = set()
    for model in apps.get_models():
        if model is not Discarded and any(field.name == "blob" for field in model._meta.fields):
            rows = model._default_manager.all() if among is None else model._default_manager.filter(blob__in=among)
            if model is Quarantined:
                rows = rows.exclude(state=Quarantined.State.DELETED)
            named.update(rows.values_list("blob", flat=True))
    return named - {""}
