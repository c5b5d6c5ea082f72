from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import AnonymousUser, Group, User

from intranet_sync.library.models import Source
from intranet_sync.library.reading import cached_counts, statistics
from intranet_sync.library.reading.article import read_article
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.reading.related import related_stories
from intranet_sync.library.upkeep import curation
from intranet_sync.library.visibility import Viewer
from tests.support import documents
from tests.support.library import WHEN, article, deliver, stored
from tests.support.shelf import BRIDGE, ORCHARD, find, names, url
from tests.support.web import wait_until

pytestmark = pytest.mark.usefixtures("each_database")

TOLLS = "青川江大桥通车后，交通部门公布了收费办法。大桥对公交免费，过江货车按次收费。"


def limit(name):
    """Returns the group whose members may see the source."""
    group = Group.objects.create(name="analysts")
    curation.limit_source(Source.objects.get(name=name), [group])
    return group


def test_a_limited_source_is_seen_by_its_group_alone(portal_home):
    files = {"pictures": [documents.picture_bytes()], "attachments": {"a.pdf": documents.pdf_bytes()}}
    deliver(
        portal_home,
        article(url("closed"), "大桥通车", BRIDGE, source="Paid", category="内参", **files),
        article(url("open"), "大桥收费", TOLLS),
    )
    member, outsider = User.objects.create(username="member"), User.objects.create(username="outsider")
    member.groups.add(limit("Paid"))
    paid = Filters(sources=(Source.objects.get(name="Paid").id,))

    def sight(viewer):
        return {
            "search": "closed" in find("大桥", viewer=viewer),
            "listing": "closed" in find("", viewer=viewer),
            "filter": find("", paid, viewer),
            "page": read_article(viewer, stored(url("closed")).item),
            "related": related_stories(portal_home, viewer, stored(url("open"))),
            "pictures": viewer.pictures().exists(),
            "attachments": viewer.attachments().exists(),
            "revisions": viewer.revisions().count() == 2,
            "categories": statistics.category_counts(statistics.source_counts(viewer)),
            "totals": statistics.totals(viewer).articles == 2,
        }

    assert [way for way, seen in sight(Viewer.of(member)).items() if not seen] == []
    for user in (outsider, AnonymousUser()):
        assert [way for way, seen in sight(Viewer.of(user)).items() if seen] == []


def test_deleting_its_last_group_closes_a_source(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    limit("Daily").delete()
    assert find("", viewer=Viewer.of(None)) == []
    curation.limit_source(Source.objects.get(), None)
    assert find("", viewer=Viewer.of(None)) == ["a"]


def test_an_open_copy_shows_nothing_of_a_limited_one(portal_home):
    closed = [article(url(name), "大桥通车", BRIDGE, source="Paid", query="机密") for name in ("first", "both")]
    deliver(portal_home, *closed)
    deliver(portal_home, article(url("both"), "大桥通车", BRIDGE), sender="agent-2")
    limit("Paid")
    viewer = Viewer.of(None)
    (card,) = list_stories(viewer).cards
    assert (names([card]), card.reprints, [source.name for source in card.sources]) == (["both"], 0, ["Daily"])
    reading = read_article(viewer, card.article.item)
    assert (reading.reprints, reading.reprint_reason, [one.query for one in reading.findings]) == ([], None, [""])


def test_listings_page_by_date_or_arrival(portal_home):
    deliver(portal_home, *(article(url(day), f"第{day}天", published=WHEN + timedelta(day)) for day in (2, 3, 1)))
    deliver(portal_home, article(url(0), "迟到", published=WHEN))
    pages = [list_stories(Viewer(), page=number, size=3) for number in (1, 2)]
    assert [(names(page.cards), page.has_next, page.total) for page in pages] == [
        (["3", "2", "1"], True, 4),
        (["0"], False, 4),
    ]
    assert names(list_stories(Viewer(), order="arrival").cards) == ["0", "3", "2", "1"]
    assert find("", Filters(arrived_after=stored(url(3)).arrival)) == ["0"]
    assert list_stories(Viewer(), page=10**30).cards == []


def test_counts_follow_imports_and_the_readers_zone(portal_home):
    days = date(2024, 3, 5), date(2024, 3, 6)

    def volume(zone):
        return [count for _, count in statistics.volume(Viewer(), None, *days, zone)]

    deliver(portal_home, article(url("a"), "通车", BRIDGE, category="交通"))
    assert (volume(UTC), statistics.totals()) == ([1, 0], (1, 1))
    deliver(portal_home, article(url("b"), "通车", BRIDGE, published=WHEN + timedelta(hours=8)))
    assert (volume(UTC), volume(ZoneInfo("Asia/Shanghai")), statistics.totals()) == ([2, 0], [1, 1], (2, 1))
    assert statistics.category_counts(statistics.source_counts(Viewer())) == [("交通", 2)]
    curation.hide(stored(url("a")))
    assert statistics.category_counts(statistics.source_counts(Viewer())) == [("交通", 1)]


def test_a_large_library_is_counted_again_while_readers_get_the_last_count(portal_home, monkeypatch):
    monkeypatch.setattr(cached_counts, "_LARGE_LIBRARY", 1)
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    assert statistics.totals(Viewer()) == (1, 1)
    deliver(portal_home, article(url("b"), "丰收", ORCHARD))
    assert statistics.totals(Viewer()) == (1, 1)
    wait_until(lambda: statistics.totals(Viewer()) == (2, 2), "the new count")


def test_related_stories_share_the_subject_and_are_not_reprints(portal_home):
    texts = {
        "bridge": ("青川江大桥通车", BRIDGE),
        "reprint": ("青川江大桥通车", BRIDGE),
        "tolls": ("青川江大桥收费办法", TOLLS),
        "orchard": ("苹果丰收", ORCHARD),
        "empty": ("", ""),
    }
    deliver(portal_home, *(article(url(name), *text) for name, text in texts.items()))
    assert names(related_stories(portal_home, Viewer(), stored(url("bridge")))) == ["tolls"]
    assert names(related_stories(portal_home, Viewer(), stored(url("tolls")))) == ["bridge"]
    assert (
        related_stories(portal_home, Viewer(), stored(url("orchard")))
        == related_stories(portal_home, Viewer(), stored(url("empty")))
        == []
    )
