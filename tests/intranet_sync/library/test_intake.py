from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from django.db import transaction

from bundle_format.payloads.article import Attachment, Retraction, article_item
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.intake.records import Applied
from intranet_sync.library.models import Article, Source
from intranet_sync.library.reading.article import read_article
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.upkeep.reindexing import reason_to_reindex
from intranet_sync.library.visibility import Viewer
from shared.messages import Message
from tests.support import documents
from tests.support.library import WHEN, article, deliver, revision, stored, stories
from tests.support.shelf import BRIDGE, ORCHARD, find, names, url

pytestmark = pytest.mark.usefixtures("each_database")

LATER = WHEN + timedelta(days=1)


def read(name):
    return read_article(Viewer(), article_item(url(name)))


def test_an_article_arrives_with_its_files_and_provenance(portal_home):
    files = {"pictures": [documents.picture_bytes()], "attachments": {"report.exe": documents.pdf_bytes("Tolls")}}
    sent = article(url("a"), "通车", BRIDGE, query="大桥", origin="江城日报", withdrawn_at=LATER, **files)
    assert deliver(portal_home, sent, bundle="b7", key="k3") == Applied(added=1)
    reading = read("a")
    assert (reading.copy.bundle, reading.copy.key, reading.copy.withdrawn_at) == ("b7", "k3", LATER)
    assert [(finding.source.name, finding.query) for finding in reading.findings] == [("Daily", "大桥")]
    assert reading.article.kinds.split() == ["text", "pictures", "attachments"]
    assert reading.attachments[0].name.endswith(".pdf")
    assert set(portal_home.blobs) == {reading.pictures[0].blob, reading.attachments[0].blob}
    (card,) = list_stories(Viewer()).cards
    assert (card.picture.width, card.article.origin) == (400, "江城日报")
    assert find("toll") == ["a"]


def test_a_signed_body_is_disarmed_again(portal_home):
    html = '<p onclick="x()">正文</p><script>alert(1)</script><img src="http://tracker.example/a.gif">'
    deliver(portal_home, article(url("a"), "标题", html=html))
    assert read("a").revision.html == "<p>正文</p>"


def test_delivering_again_keeps_the_article_and_its_arrival(portal_home):
    sent = article(url("a"), "通车", BRIDGE, pictures=[documents.picture_bytes()])
    deliver(portal_home, sent)
    before = Article.objects.values().get()
    assert deliver(portal_home, sent) == Applied(updated=1)
    assert Article.objects.values().get() == before
    assert portal_home.blobs.has(read("a").pictures[0].blob)
    assert find("大桥") == ["a"]


def test_a_revision_is_shown_and_the_earlier_is_still_found(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    deliver(portal_home, article(url("a"), "丰收", ORCHARD, fetched_at=LATER, earlier=[revision("通车", BRIDGE)]))
    assert (find("大桥"), find("通车"), find("苹果")) == (["a"], ["a"], ["a"])
    assert [one.title for one in read("a").revisions] == ["通车", "丰收"]


def test_reprints_from_two_agents_are_one_card(portal_home):
    deliver(portal_home, article(url("first"), "大桥通车", BRIDGE), article(url("other"), "丰收", ORCHARD))
    deliver(portal_home, article(url("copy"), "大桥通车了", f"{BRIDGE}\n责任编辑：某某"), sender="agent-2")
    assert stories() == [["copy", "first"], ["other"]]
    cards = list_stories(Viewer()).cards
    assert dict(zip(names(cards), (card.reprints for card in cards), strict=True)) == {"first": 1, "other": 0}
    assert find("斜拉") == ["first"]
    assert read("copy").reprints == [stored(url("first"))]
    assert read("copy").reprint_reason


def test_two_agents_records_of_one_url_end_the_same_in_any_order(portal_home):
    for number, order in enumerate(permutations(range(3))):
        address = url(number)
        steps = [
            ("agent-1", article(address, "旧", "旧文")),
            ("agent-2", article(address, "新", "新文", fetched_at=LATER)),
            ("agent-3", article(address, "最新", "撤回的", fetched_at=LATER + timedelta(1))),
        ]
        for step in order:
            deliver(portal_home, steps[step][1], sender=steps[step][0])
        deliver(portal_home, Retraction(url=address), sender="agent-3")
        assert [one.title for one in read(number).revisions] == ["旧", "新"]
    assert find("撤回") == []


def test_a_retraction_removes_everything_and_is_for_good(portal_home):
    first = article(url("first"), "大桥通车", BRIDGE, pictures=[documents.picture_bytes()])
    deliver(portal_home, first, article(url("b"), "大桥通车", BRIDGE), article(url("c"), "大桥通车", BRIDGE))
    assert deliver(portal_home, Retraction(url=url("first"), reason="误收")) == Applied(retracted=1)
    assert deliver(portal_home, first) == Applied(ignored=1)
    assert (read("first"), stories(), find("大桥")) == (None, [["b", "c"]], ["b"])
    assert list(portal_home.blobs) == []
    assert reason_to_reindex(portal_home) is None


def test_an_agent_can_retract_only_its_own_copy(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    assert deliver(portal_home, Retraction(url=url("a")), sender="agent-2") == Applied()
    assert find("大桥") == ["a"]


def test_a_rolled_back_import_leaves_nothing_and_can_be_repeated(portal_home):
    sent = [article(url(name), "大桥通车", BRIDGE) for name in "ab"]
    with transaction.atomic():
        deliver(portal_home, *sent)
        transaction.set_rollback(True)
    assert (stories(), find("大桥")) == ([], [])
    deliver(portal_home, *reversed(sent))
    assert (stories(), find("大桥")) == ([["a", "b"]], ["b"])


def test_odd_values_from_outside_are_stored_safely(portal_home):
    odd = {"author": "甲\x00乙", "fields": {"名\x00": ("值\x00",)}, "source": "源\x00", "query": "问" * 9000}
    deliver(
        portal_home,
        article(url("future"), "题\x00目" * 9000, "文\x00字", published=datetime(9999, 12, 31, tzinfo=UTC), **odd),
        article(url("ancient"), "", "", published=datetime(1, 1, 1, tzinfo=UTC)),
    )
    assert (stored(url("future")).date, read("future").copy.author) == (WHEN, "甲乙")
    assert find("文字") == ["future"]
    assert stored(url("ancient")).title == url("ancient")


def test_a_file_withheld_outside_keeps_its_reason(portal_home):
    reason = Message("It contains macros.", "文件含有宏。")
    sent = article(url("a"), "通知", "见附件")
    current = sent.current.model_copy(update={"attachments": (Attachment(name="a.xlsm", url="", withheld=reason),)})
    assert deliver(portal_home, sent.model_copy(update={"current": current})) == Applied(added=1)
    assert read("a").attachments[0].withheld_reason == reason
    assert not Viewer().attachments().exists()


def test_health_names_a_source_whichever_comes_first(portal_home):
    health = SourceHealth(source_id="Daily", name="日报", source_kind="feed", state="failing", failures=3)
    deliver(portal_home, health)
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    assert list(Source.objects.values_list("name", "state", "failures")) == [("日报", "failing", 3)]
