"""What an article's page shows of it as a notice."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.library.models import Article
from intranet_sync.library.reading.article import FullArticle
from intranet_sync.library.reading.citations import Citing, cited_by_key, citing
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import deadlines
from intranet_sync.people.deadlines import OwnDeadline
from intranet_sync.web.marking import marked_body


@dataclass(frozen=True)
class NoticePage:
    deadlines: list[OwnDeadline]
    cited: list[Article]
    citing: Citing
    html: str
    """The disarmed body, with its deadlines marked and its citations linked."""

    @classmethod
    def of(cls, user: User | AnonymousUser, found: FullArticle) -> "NoticePage":
        viewer, own = Viewer.of(user), deadlines.of_article(user, found.article)
        cited = cited_by_key(viewer, found.article)
        html = marked_body(found.revision.html, [one.stated.text for one in own], cited)
        return cls(own, list(cited.values()), citing(viewer, found.article), html)
