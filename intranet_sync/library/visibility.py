"""The one rule of who may see what. Every query, picture and download starts here.

A hidden article is seen by nobody. A limited source is seen by its groups alone, and so is an article that only
such sources found. An article that an open source found too is open, but its other findings are not. A source that a
reader asked for does not count as such an open one, or asking for a page would open it.
"""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, Q, QuerySet

from intranet_sync.library.models import Article, Attachment, Finding, Picture, Revision, Source
from intranet_sync.library.statements import statement


@dataclass(frozen=True)
class Viewer:
    """What one reader may see. Make it afresh for each request. `Viewer()` is exempt from source limits."""

    barred: frozenset[int] = frozenset()
    sees_hidden: bool = False

    @classmethod
    def of(cls, user: User | AnonymousUser | None) -> "Viewer":
        """By the user's groups. A visitor who has not signed in belongs to none."""
        member = user.pk if isinstance(user, User) and user.is_active else None
        return cls(frozenset(source for (source,) in statement(_barred, member).rows()))

    def articles(self) -> QuerySet[Article]:
        articles = Article.objects.all() if self.sees_hidden else Article.objects.filter(hidden=False)
        if not self.barred:
            return articles
        findings = Finding.objects.filter(article=OuterRef("id"))
        opening = findings.exclude(source__in=self.barred).filter(Q(request="") | Q(source__limited=True))
        return articles.filter(~Exists(findings.filter(source__in=self.barred)) | Exists(opening))

    def sources(self) -> QuerySet[Source]:
        return Source.objects.exclude(id__in=self.barred)

    def findings(self) -> QuerySet[Finding]:
        return Finding.objects.filter(self._sees("article")).exclude(source__in=self.barred)

    def revisions(self) -> QuerySet[Revision]:
        return Revision.objects.filter(self._sees("article"))

    def pictures(self) -> QuerySet[Picture]:
        """Those that can be served: none that is withheld."""
        return Picture.objects.filter(self._sees("revision__article")).exclude(blob="")

    def attachments(self) -> QuerySet[Attachment]:
        """Those that can be served: none that is withheld."""
        return Attachment.objects.filter(self._sees("revision__article")).exclude(blob="")

    def _sees(self, path: str) -> Exists:
        return Exists(self.articles().filter(id=OuterRef(path)))


def _barred(user: int | None) -> QuerySet[Source, tuple[int]]:
    limited = Source.objects.filter(limited=True)
    return (limited if user is None else limited.exclude(groups__user=user)).values_list("id")
