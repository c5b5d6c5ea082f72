"""Marks belong to the story, whichever copy they were put on and whatever becomes of that copy."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from lxml import html

from bundle_format.payloads.article import Retraction
from intranet_sync.library.models import Article, Source
from intranet_sync.library.upkeep.curation import limit_source, merge, split
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.library.upkeep.reindexing import reindex
from intranet_sync.people.models import Pick
from tests.support.library import article, deliver, stored
from tests.support.news import next_page, unlike
from tests.support.portal import agree, headlines, submit, texts
from tests.support.shelf import BRIDGE, ORCHARD, url

ALL = ["Star", "Add to briefing", "Read", "#桥"]


def link(name):
    return stored(url(name)).link


def marks(reader, path="/browse/?q=大桥"):
    return texts(reader.get(path), "//article//*[@aria-pressed = 'true' or starts-with(text(), '#')]")


def remarks(reader):
    return texts(reader.get("/briefing/"), "//ol//textarea")


@pytest.fixture
def reader(portal_home, person):
    """Has put every mark on the reprint, b, of a story whose card is a."""
    deliver(portal_home, article(url("a"), "通车", BRIDGE), article(url("c"), "苹果", ORCHARD))
    deliver(portal_home, article(url("b"), "通车", BRIDGE, source="Other"))
    client = person("li")
    for mark in ("star", "pick", "read"):
        client.post(f"{link('b')}{mark}/", {"on": "1"})
    client.post(link("b") + "tags/", {"tags": "桥"})
    Pick.objects.update(remark="重要")
    return client


def test_a_card_shows_and_takes_off_the_marks_of_any_copy(each_database, portal_home, reader):
    reindex(portal_home)
    assert marks(reader) == marks(reader, "/saved/") == marks(reader, "/browse/?tag=桥") == ALL
    reader.post(link("a") + "pick/", {"on": "1"})
    assert remarks(reader) == ["重要"]
    for mark in ("star", "pick", "read"):
        reader.post(f"{link('a')}{mark}/", {"on": "0"})
    reader.post(link("a") + "tags/", {"tags": ""})
    assert marks(reader) == remarks(reader) == headlines(reader.get("/saved/")) == []
    reader.post(link("a") + "pick/", {"on": "1"})
    assert remarks(reader) == ["重要"]


def test_merged_stories_are_one_pick_with_both_remarks_and_marks_follow_their_copy_through_a_split(reader):
    reader.post(link("c") + "pick/", {"on": "1"})
    second = f"remark-{Pick.objects.last().id}"
    stale = submit(reader, reader.get("/briefing/"), "Save", **{second: "参考"})
    merge(stored(url("a")), stored(url("c")))
    assert remarks(reader) == ["重要 参考"]
    submit(reader, stale, "Save", **{second: "合并前写的"})
    assert remarks(reader) == ["重要 参考 合并前写的"]
    split(stored(url("c")))
    assert (marks(reader), marks(reader, "/browse/?q=苹果")) == (ALL, [])


def test_marks_outlive_a_copy_that_is_limited_or_retracted(portal_home, reader):
    limit_source(Source.objects.get(name="Other"), Group.objects.none())
    assert marks(reader, "/saved/") == ALL
    assert html.fromstring(reader.get("/briefing/").text).xpath("//ol//h2/a/@href") == [link("a")]
    deliver(portal_home, Retraction(url=url("b"), reason="误发"))
    assert (marks(reader, "/saved/"), remarks(reader)) == (ALL, ["重要"])


def test_expiry_spares_a_starred_story_whole_and_leaves_a_read_one_read(portal_home, reader):
    Article.objects.exclude(url=url("a")).update(arrived_at=timezone.now())
    long_ago = timezone.now() - timedelta(100)
    Article.objects.filter(url=url("a")).update(arrived_at=long_ago)
    assert expire(portal_home, 30).spared == 1
    for mark in ("star", "pick"):
        reader.post(f"{link('a')}{mark}/", {"on": "0"})
    Article.objects.update(arrived_at=timezone.now())
    Article.objects.filter(url=url("b")).update(arrived_at=long_ago)
    assert expire(portal_home, 30).articles == 1
    assert marks(reader) == ["Read", "#桥"]


@pytest.mark.parametrize("path", ["/browse/?show=unread", "/search/?q=词&show=unread", "/saved/"])
def test_taking_marks_off_and_turning_the_page_skips_nothing(portal_home, person, monkeypatch, path):
    monkeypatch.setattr("intranet_sync.web.paging._MOST_KEPT", 40)
    deliver(portal_home, *unlike(85, author="词"))
    reader, seen = person("li"), []
    reader.user.stars.bulk_create(
        reader.user.stars.model(user=reader.user, article=one) for one in Article.objects.all()
    )
    page = reader.get(path)
    while True:
        seen += headlines(page)
        marked = Article.objects.filter(title__in=headlines(page)[:15])
        reader.post("/read/", {"items": " ".join(one.item for one in marked)})
        reader.user.stars.filter(article__in=marked).delete()
        if 'rel="next"' not in page.text:
            break
        page = next_page(reader, page)
    assert sorted(seen) == sorted(f"S{n}" for n in range(85))


def test_a_filter_that_nothing_offers_any_more_can_be_seen_and_taken_off(reader):
    agree(reader, reader.post("/saved/forget/", {"tag": "桥"}))
    for path in ("/browse/", "/records/"):
        page = reader.get(path + "?tag=桥&category=旧&source=99")
        assert texts(page, "//*[@class = 'chips']/a") == ["旧", "An unknown source", "桥"]
