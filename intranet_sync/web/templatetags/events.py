"""What other pages show of events and the digest."""

from django import template
from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.library.events import reading
from intranet_sync.library.models import Article
from intranet_sync.library.reading.search.aliases import starting_aliases
from intranet_sync.library.visibility import Viewer
from intranet_sync.web.lead import reads_chinese

register = template.Library()
register.simple_tag(starting_aliases)


@register.simple_tag
def event_of(user: User | AnonymousUser, article: Article) -> reading.Event | None:
    """None unless the reader may see another story of it."""
    found = None if article.is_notice else reading.event_of(Viewer.of(user), article)
    return found if found and len(found.stories) > 1 else None


@register.filter
def lead_of(event: reading.Event) -> Article:
    return event.lead(reads_chinese())
