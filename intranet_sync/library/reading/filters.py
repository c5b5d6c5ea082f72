"""What a reader narrows a listing or a search to."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from intranet_sync.library.models import Article, Finding, Kind
from intranet_sync.library.visibility import Viewer

# Below this many findings it is quicker to start from them than to walk the articles in date order.
_FEW_FINDINGS = 5000


@dataclass(frozen=True)
class Filters:
    """Every field that is set must hold. Within a field, any one value will do."""

    sources: tuple[int, ...] = ()
    categories: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    since: datetime | None = None
    before: datetime | None = None
    arrived_after: int | None = None
    """An `Article.arrival`."""
    where: Q | None = None
    """A further condition on Article, such as the reader's stars. It must not repeat a row."""

    def source_ids(self, viewer: Viewer) -> list[int] | None:
        """The sources that the reader asked for and may see; None when any will do."""
        if not self.sources and not self.categories:
            return None
        return [
            number
            for number, category in viewer.sources().values_list("id", "category")
            if (not self.sources or number in self.sources) and (not self.categories or category in self.categories)
        ]

    def articles(self, viewer: Viewer, *, one_by_one: bool = False) -> QuerySet[Article]:
        """The articles that pass. `one_by_one` suits a caller that goes on to ask about a few known ones."""
        articles = viewer.articles()
        if (sources := self.source_ids(viewer)) is not None:
            findings = Finding.objects.filter(source__in=sources)
            if one_by_one or findings.values("article")[_FEW_FINDINGS:].exists():
                articles = articles.filter(Exists(findings.filter(article=OuterRef("id"))))
            else:
                articles = articles.filter(id__in=findings.values("article"))
        if self.kinds:
            known = [Q(kinds__contains=kind) for kind in Kind if kind in self.kinds]
            articles = articles.filter(Q(*known, _connector=Q.OR)) if known else articles.none()
        bounds = {"date__gte": self.since, "date__lt": self.before, "arrival__gt": self.arrived_after}
        return articles.filter(self.where or Q(), **{name: at for name, at in bounds.items() if at is not None})
