from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.intake.records import Applied
from intranet_sync.library.models import Article, Star
from intranet_sync.library.upkeep.expiry import due, expire
from intranet_sync.people.briefings import set_picked
from intranet_sync.people.models import Issue
from shared.errors import HomeError, InputError
from tests.support import documents
from tests.support.library import WHEN, article, deliver, stored, stories
from tests.support.shelf import BRIDGE, ORCHARD, find, url

pytestmark = pytest.mark.usefixtures("each_database")


def age(**days):
    for name, number in days.items():
        Article.objects.filter(url=url(name)).update(arrived_at=timezone.now() - timedelta(number))


def test_old_articles_go_with_their_own_files_but_starred_ones_stay(portal_home):
    shared, own = documents.picture_bytes(), documents.picture_bytes(size=(200, 200))
    deliver(
        portal_home,
        article(url("old"), "通车", BRIDGE, pictures=[shared, own]),
        article(url("reprint"), "通车", BRIDGE, pictures=[shared]),
        article(url("starred"), "丰收", ORCHARD),
    )
    age(old=31, reprint=29, starred=400)
    Star.objects.create(user=User.objects.create(username="li"), article=stored(url("starred")))
    preview = due(30).outcome
    assert (preview.articles, preview.spared, Article.objects.count()) == (1, 1, 3)
    assert expire(portal_home, 30) == preview
    assert (stories(), find("大桥")) == ([["reprint"], ["starred"]], ["reprint"])
    assert list(portal_home.blobs) == [stored(url("reprint")).revisions.get().pictures.get().blob]


def test_the_earliest_arrivals_go_until_the_rest_fit(portal_home):
    deliver(portal_home, *(article(url(name), name, name * 993) for name in "abcd"))
    age(a=1, b=4, c=2, d=3)
    assert expire(portal_home, max_bytes=2000).freed_bytes == 2000
    assert stories() == [["a"], ["c"]]


def test_a_briefing_spares_its_stories_and_only_what_was_shown_goes(portal_home):
    deliver(portal_home, *(article(url(name), name, name * 993) for name in "abc"))
    age(a=40, b=50)
    set_picked(User.objects.create(username="li"), stored(url("a")), True)
    shown = due(30)
    age(c=60)
    with pytest.raises(InputError, match="Nothing was removed"):
        expire(portal_home, 30, shown=shown.digest)
    assert expire(portal_home, 30, shown=due(30).digest).spared == 1
    assert stories() == [["a"]]


def test_a_digest_spares_its_items_but_not_those_that_its_editor_dropped(portal_home):
    deliver(portal_home, *(article(url(name), name, name * 993) for name in "abc"))
    age(a=40, b=40, c=40)
    issue = Issue.objects.create(number=1, is_draft=False)
    for name in "ab":
        issue.items.create(article=stored(url(name)), position=1, dropped=name == "b")
    assert expire(portal_home, 30).spared == 1
    assert stories() == [["a"]]


def test_only_a_changed_page_brings_an_expired_article_back(portal_home):
    sent, later = article(url("a"), "通车", BRIDGE, pictures=[documents.picture_bytes()]), WHEN + timedelta(90)
    deliver(portal_home, sent)
    age(a=60)
    expire(portal_home, 30)
    unchanged = sent.model_copy(update={"current": sent.current.model_copy(update={"fetched_at": later})})
    assert deliver(portal_home, sent) == deliver(portal_home, unchanged, sender="agent-2") == Applied(ignored=1)
    assert list(portal_home.blobs) == []
    assert deliver(portal_home, article(url("a"), "丰收", ORCHARD, fetched_at=later)) == Applied(added=1)


def test_expiry_needs_a_positive_limit_and_no_import_running(portal_home):
    for days in (None, 0, -1, float("nan")):
        with pytest.raises(InputError, match="greater than zero"):
            expire(portal_home, days)
    with portal_home.lock(IMPORT_LOCK), pytest.raises(HomeError):
        expire(portal_home, 1)
