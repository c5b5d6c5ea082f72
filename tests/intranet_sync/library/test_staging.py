"""An import writes ahead in short steps, and its volume still appears whole or not at all."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction

from bundle_format.engine.station import Held
from bundle_format.payloads.article import Retraction
from intranet_sync.ledger import store
from intranet_sync.ledger.models import HeldItem
from intranet_sync.library import models, transactions
from intranet_sync.library.arrivals import last_arrival, next_arrival
from intranet_sync.library.events import rulings
from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.index import analysis, analysts
from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.intake import records, staging
from intranet_sync.library.reading.statistics import source_counts, totals
from intranet_sync.library.upkeep import backlog, catching_up, curation
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.library.upkeep.reindexing import reason_to_reindex, reindex, resume_reindex
from intranet_sync.library.visibility import Viewer
from intranet_sync.operations.snapshots import holdings_of, take_snapshot
from shared.duplicates import matching
from shared.errors import InputError
from shared.processes.errors import Overrun
from shared.processes.pool import Child
from tests.support.documents import docx_bytes, picture_bytes
from tests.support.library import WHEN, article, deliver, stored, stories
from tests.support.shelf import BRIDGE, ORCHARD, find, url

pytestmark = pytest.mark.usefixtures("each_database")

NOTICE = "青政发〔2024〕7号\n请于2024年4月30日前报送大桥材料。\n青川市人民政府\n2024年3月5日"
LATER = WHEN + timedelta(hours=1)


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def one_article_a_step(monkeypatch):
    for name in ("_LEAST_STEP", "_FIRST_STEP", "_LARGEST_STEP"):
        monkeypatch.setattr(transactions, name, 1)


@pytest.fixture
def volume(portal_home):
    """Of every kind of change to a library that has three articles."""
    held = [("a", "通车", BRIDGE), ("b", "丰收", ORCHARD), ("c", "误发", "大桥的旧闻。")]
    deliver(portal_home, *(article(url(name), title, text) for name, title, text in held))
    return [
        article(url("reprint"), "通车", BRIDGE),
        article(url("notice"), "青川市人民政府关于报送材料的通知", NOTICE, source="Gazette"),
        article(url("program"), "附件", "见附件。", attachments={"a.exe": b"MZ" + bytes(200)}),
        article(url("b"), "丰收", ORCHARD + "\n大桥也帮了忙。", fetched_at=LATER),
        Retraction(url=url("c")),
    ]


def elsewhere(work):
    """On a connection of its own, as a reader's request is."""

    def closing():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(closing).result()


def cut_off(home, *payloads):
    with pytest.raises(Killed), pytest.MonkeyPatch.context() as patch:
        patch.setattr(staging, "note_arrivals", Mock(side_effect=Killed))
        deliver(home, *payloads)


def seen():
    tables = ("Copy", "Revision", "Finding", "Deadline", "Issuer", "Report", "Quarantined", "Amendment")
    return (
        [getattr(models, name).objects.count() for name in tables],
        sorted(Viewer(sees_hidden=True).revisions().filter(shown=True).values_list("html", flat=True)),
        (totals(), [(source.name, number) for source, number in source_counts(Viewer())]),
        (stories(), sorted(find("大桥")), last_arrival()),
    )


@contextmanager
def before_each_write(monkeypatch, act):
    thread = threading.current_thread()

    def give_way(_):
        if threading.current_thread() is thread:
            act()

    with monkeypatch.context() as patch:
        patch.setattr(transactions, "give_way", give_way)
        yield


@contextmanager
def thinking_outside_the_lock(monkeypatch):
    inside = []

    def noting(work):
        return lambda *arguments: inside.append((work.__name__, connection.in_atomic_block)) or work(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(analysis, "document_tokens", noting(analysis.document_tokens))
        patch.setattr(matching, "verify", noting(matching.verify))
        yield
    assert inside
    assert not [name for name, is_inside in inside if is_inside]


def test_a_reader_can_star_between_the_steps_and_sees_nothing_until_the_last(portal_home, volume, monkeypatch):
    before, user, views = seen(), User.objects.create(username="li"), []

    def star_and_look():
        models.Star.objects.filter(user=user).delete()
        models.Star.objects.create(user=user, article=stored(url("a")))
        views.append((models.Article._base_manager.count(), seen()))

    with before_each_write(monkeypatch, lambda: elsewhere(star_and_look)), thinking_outside_the_lock(monkeypatch):
        applied = deliver(portal_home, *volume)
    assert {written for written, _ in views} == {3, 4, 5, 6}
    assert all(view == before for _, view in views)
    assert (applied.added, applied.updated, applied.retracted, applied.quarantined) == (3, 1, 1, 1)
    assert stories() == [["a", "reprint"], ["b"], ["notice"], ["program"]]
    assert (find("帮了忙"), find("报送"), find("旧闻")) == (["b"], ["notice"], [])


def test_an_import_cut_off_at_any_step_shows_nothing_and_the_next_one_shows_all(portal_home, volume, monkeypatch):
    before = seen()
    for moment in count(1):
        steps = count(1)

        def die(steps=steps, moment=moment):
            if next(steps) == moment:
                raise Killed

        with suppress(Killed), before_each_write(monkeypatch, die):
            assert deliver(portal_home, *volume).added == 3
            break
        assert seen() == before
    assert moment > 6
    assert stories() == [["a", "reprint"], ["b"], ["notice"], ["program"]]
    assert (models.Article._base_manager.count(), open_index().count(), reason_to_reindex(portal_home)) == (5, 5, None)
    assert models.Deadline.objects.count() == models.Quarantined.objects.count() == 1


@pytest.mark.parametrize("work", [deliver, reindex, lambda home: expire(home, older_than_days=300)])
def test_what_a_failed_volume_left_is_never_shown_by_later_work(portal_home, volume, work):
    before = seen()
    cut_off(portal_home, *volume)
    assert models.Article._base_manager.count() == 6
    if connection.vendor == "sqlite":
        # A backup made now must not be kept for ever as the only one that has them.
        take_snapshot(portal_home, files := portal_home.path.parent)
        assert len(holdings_of(files).items) == 3
    work(portal_home)
    assert (seen(), models.Article._base_manager.count(), open_index().count()) == (before, 3, 3)


def test_what_happens_between_the_steps_reaches_the_staged_articles(portal_home, monkeypatch):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    scan = article(url("scan"), "扫描件", pictures=[picture_bytes(size=(600, 800))])
    unnamed = article(url("unnamed"), "丰收", ORCHARD, findings=[])
    taken, planned, plan = [], count(), staging.StoryFinder.plan

    def meanwhile():
        # The scan has been analysed, but has no row yet for the backlog to find.
        [blob] = models.FileText.objects.values_list("file", flat=True)
        backlog._save(blob, text="防汛预案", has_words=True, state=models.FileText.State.READ)
        curation.limit_source(models.Source.objects.get(), [])
        with transactions.writing():
            taken.append(next_arrival())

    def planning(finder, documents):
        if next(planned) == 1:
            elsewhere(meanwhile)
        return plan(finder, documents)

    monkeypatch.setattr(staging.StoryFinder, "plan", planning)
    deliver(portal_home, unnamed, scan)
    assert find("防汛预案") == ["scan"]
    assert not Viewer.of(None).articles().exists()
    assert taken == [2]
    assert ({stored(url(name)).arrival for name in ("unnamed", "scan")}, last_arrival()) == ({3, 4}, 4)


def test_a_corrected_article_stays_ahead_of_a_reprint_that_comes_with_it(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    story, corrected = stored(url("a")).story, BRIDGE.replace("四年", "五年")
    deliver(portal_home, article(url("a"), "通车", corrected, fetched_at=LATER), article(url("b"), "通车", corrected))
    assert stored(url("a")).story == stored(url("b")).story == story


def test_another_senders_copy_is_analysed_ahead_too(portal_home, volume, monkeypatch):
    with thinking_outside_the_lock(monkeypatch):
        deliver(portal_home, article(url("a"), "丰收", ORCHARD, fetched_at=LATER), sender="agent-2")
        deliver(portal_home, article(url("a"), "通车了", BRIDGE, fetched_at=LATER - timedelta(minutes=1)))
    assert stories() == [["a", "b"], ["c"]]


def test_other_long_work_thinks_outside_the_lock(portal_home, volume, monkeypatch):
    deliver(portal_home, *volume, article(url("file"), "附件", attachments={"a.docx": docx_bytes("防汛预案")}))
    before = seen()
    transactions.set_mark("index", "1")
    models.FileText.objects.update(state=models.FileText.State.UNREAD, text="")
    with thinking_outside_the_lock(monkeypatch):
        assert catching_up.upgrade_index(seconds=600)
        assert find("防汛预案") == []
        backlog.read_backlog(portal_home)
        assert find("防汛预案") == ["file"]
        monkeypatch.setattr(type(open_index()), "rewrite", None)
        reindex(portal_home)
    assert seen() == before


def test_a_reindex_that_was_cut_off_keeps_its_stories_and_is_finished_later(portal_home, volume):
    deliver(portal_home, *volume)
    before = seen()

    def die(done, total):
        raise Killed

    with pytest.raises(Killed):
        reindex(portal_home, progress=die)
    assert seen() == before
    assert "has not finished" in reason_to_reindex(portal_home).en
    resume_reindex(portal_home, seconds=600)
    deliver(portal_home, article(url("again"), "丰收", ORCHARD + "\n大桥也帮了忙。"))
    assert (["again", "b"] in stories(), reason_to_reindex(portal_home)) == (True, None)


@pytest.mark.parametrize("each_database", ["sqlite"], indirect=True)
def test_a_reindex_mends_lists_that_disagree_with_their_entries(portal_home, volume):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO library_index (rowid, tokens) VALUES (1, 'stray')")
    assert not open_index().is_sound()
    reindex(portal_home)
    assert open_index().is_sound()


@pytest.mark.slow
@pytest.mark.parametrize("each_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("dies", [False, True])
def test_another_process_analyses_as_this_one_does_or_leaves_it_the_work(portal_home, volume, monkeypatch, dies):
    answers, call = [], Child.call

    def calling(*arguments):
        answers.append(None if dies else call(*arguments))
        if dies:
            raise Overrun
        return answers[-1]

    def derived():
        entries = open_index().entries(range(99))
        fingerprints = models.Fingerprint.objects.order_by("number").values_list("item", "story", "fingerprint")
        return seen(), [sorted(tokens.split()) for _, tokens in entries], list(fingerprints)

    deliver(portal_home, *volume[:3])
    before = derived()
    monkeypatch.setattr(analysts, "WORTH_PROCESSES", 1)
    monkeypatch.setattr(analysts, "_LATE_SECONDS", 600)
    monkeypatch.setattr(analysts.Future, "cancel", lambda _: False)
    monkeypatch.setattr(analysts.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(Child, "call", calling)
    reindex(portal_home)
    assert (len(answers), derived()) == (1, before)


def test_a_large_volumes_ledger_rows_count_only_once_it_is_applied(portal_home, monkeypatch):
    monkeypatch.setattr(store, "_FEW_ROWS", 1)
    ledger = store.PortalStore(None)

    def rows(items, sequence):
        return [Held(item, 1, sequence, "article", "digest", "bundle") for item in items]

    def held():
        return {item: row.sequence for item, row in ledger.held("agent", list("abcde")).items()}

    ledger.prepare_hold("agent", rows("a", 1), [])()
    hold = ledger.prepare_hold("agent", rows("abc", 2), [])
    with suppress(Killed), transaction.atomic():
        hold()
        raise Killed
    assert (held(), HeldItem._base_manager.count()) == ({"a": 1}, 3)
    hold = ledger.prepare_hold("agent", rows("acd", 3), [])
    assert held() == {"a": 1}
    hold()
    assert held() == {"a": 3, "c": 3, "d": 3}


@pytest.mark.parametrize("merged", [False, True])
def test_a_split_during_an_import_is_of_the_story_that_the_operator_saw(portal_home, monkeypatch, merged):
    deliver(portal_home, article(url("a"), "通车", BRIDGE), article(url("b"), "通车", BRIDGE))
    if merged:
        curation.split(stored(url("b")))
        curation.merge(stored(url("a")), stored(url("b")))
    views, forecast = [], records.forecast

    def meanwhile():
        curation.split(stored(url("b")))
        views.append((stories(), models.Amendment.objects.latest("arrival").article == stored(url("b"))))

    monkeypatch.setattr(records, "forecast", lambda *arguments: elsewhere(meanwhile) or forecast(*arguments))
    deliver(portal_home, article(url("c"), "通车", BRIDGE + "\n两岸居民纷纷前来拍照留念。"))
    assert views == [([["a"], ["b"]], True)]
    assert stories() == [["a", "c"], ["b"]]


def test_a_staged_reprint_is_nothing_to_split_from(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    cut_off(portal_home, article(url("b"), "通车", BRIDGE))
    with pytest.raises(InputError, match="nothing to split"):
        curation.split(stored(url("a")))


def test_rulings_that_were_undone_do_not_bind_what_a_killed_import_brings_again(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE), article(url("x"), "丰收", ORCHARD))
    a, x, reprint = stored(url("a")), stored(url("x")), article(url("b"), "通车", BRIDGE)
    cut_off(portal_home, reprint)
    curation.merge(a, x)
    deliver(portal_home)
    curation.split(x)
    place_waiting(portal_home)
    models.Report.objects.filter(article=x).update(event=1)
    cut_off(portal_home, reprint)
    rulings.merge(a, x)
    rulings.split([x])
    deliver(portal_home)
    rulings.merge(a, x)
    deliver(portal_home, reprint)
    place_waiting(portal_home)
    assert stories() == [["a", "b"], ["x"]]
    assert len(set(models.Report.objects.values_list("event"))) == 1


def test_the_doctor_finds_no_fault_with_an_index_that_an_import_is_adding_to(portal_home):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    numbers = count()

    def after_each_query(execute, *query):
        result = execute(*query)
        elsewhere(lambda: deliver(portal_home, article(url(f"n{next(numbers)}"), "丰收", ORCHARD)))
        return result

    with connection.execute_wrapper(after_each_query):
        assert reason_to_reindex(portal_home) is None
