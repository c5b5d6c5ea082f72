"""The finder over the agent's database: revisions, removal, rollback, snapshots and reindexing."""

import random
import shutil
from contextlib import closing

import pytest

from extranet_agent.store import audit, stories
from extranet_agent.store.database import connect, transaction
from shared.duplicates.fingerprints.scheme import FORMAT, Scheme
from shared.duplicates.index import SNAPSHOT
from shared.duplicates.storage import Document
from shared.errors import HomeError
from shared.hashtrie import HashTrie
from tests.support.notices import PORT, RAIL, notice, without


@pytest.fixture
def db(agent_home):
    with closing(connect(agent_home)) as db:
        yield db


@pytest.fixture
def finder(agent_home, db):
    return stories.open_finder(agent_home, db)


@pytest.fixture
def place(finder, db):
    def place(finder=finder, **texts):
        with transaction(db):
            placements = finder.place([Document(item, "", text) for item, text in texts.items()])
        return {placed.item: placed.story for placed in placements}

    return place


def fill(finder, db, count):
    """With enough unrelated texts, `save` writes a snapshot."""
    chance, vocabulary = random.Random(1), PORT.lower().split()
    texts = [" ".join(chance.sample(vocabulary, 6)) for _ in range(count)]
    with transaction(db):
        finder.place([Document(f"filler-{number}", "", text) for number, text in enumerate(texts)])
    finder.save()


def test_merge_is_stored_with_its_reason(place, db):
    place(first=RAIL)
    assert place(reprint=without(RAIL, 3)) == {"reprint": "first"}
    reason = stories.placement(db, "reprint").reason
    assert "100% of its phrases" in reason.en and "短语相同" in reason.zh
    assert stories.placement(db, "first").reason is None
    assert (stories.count_articles(db), stories.count(db)) == (2, 1)


def test_placing_again_changes_nothing(place, db):
    assert place(first=RAIL, reprint=RAIL) == place(first=RAIL, reprint=RAIL) == {"first": "first", "reprint": "first"}
    assert db.execute("SELECT count(*) FROM fingerprints").fetchone()[0] == 2


def test_reprint_revised_with_other_figures_leaves_the_story(place):
    place(first=RAIL, reprint=RAIL)
    assert place(reprint=RAIL.replace("24座", "26座")) == {"reprint": "reprint"}


def test_reprints_are_freed_when_the_first_copy_becomes_something_else(place):
    place(first=RAIL, second=RAIL, third=RAIL)
    assert place(first=PORT) == {"first": "first", "second": "second", "third": "second"}


def test_removing_the_first_copy_promotes_the_next(place, finder, db):
    place(first=RAIL, second=RAIL, third=RAIL)
    with transaction(db):
        moved = finder.remove(["first", "unknown"])
    assert [(placed.item, placed.story) for placed in moved] == [("second", "second"), ("third", "second")]
    assert stories.placement(db, "first") is None
    assert place(fourth=RAIL) == {"fourth": "second"}


def test_nothing_hides_behind_an_article_that_was_rolled_back(place, db):
    place(kept=PORT)
    with pytest.raises(ZeroDivisionError), transaction(db):
        place(lost=RAIL)
        raise ZeroDivisionError
    assert place(new=RAIL, copy=PORT) == {"new": "new", "copy": "kept"}


def test_finder_sees_what_another_placed(place, agent_home, db):
    place(first=PORT)
    place(stories.open_finder(agent_home, db), second=RAIL)
    assert place(copy=RAIL) == {"copy": "second"}


@pytest.mark.parametrize(
    "fate", ["sound", "behind", "damaged", "deleted", "of an earlier indexing", "without a position"]
)
def test_whatever_became_of_the_snapshot_reprints_are_found(fate, place, finder, agent_home, db):
    place(rail=RAIL)
    if fate != "behind":
        place(port=PORT)
    fill(finder, db, 500)
    place(port=PORT)
    path = agent_home.path / "index" / SNAPSHOT
    sound = path.read_bytes()
    if fate == "damaged":
        for cached in path.parent.iterdir():
            cached.write_bytes(cached.read_bytes()[:-9] + b"overwrite")
    elif fate == "deleted":
        shutil.rmtree(path.parent)
    elif fate == "of an earlier indexing":
        with transaction(db):
            finder.reindex(["port", *(f"filler-{number}" for number in range(500)), "rail"])
        path.write_bytes(sound)
    elif fate == "without a position":
        HashTrie().save(path)
    assert place(stories.open_finder(agent_home, db), a=RAIL, b=PORT) == {"a": "rail", "b": "port"}


def test_changed_settings_ask_for_a_reindex_and_gathering_goes_on_meanwhile(place, finder, agent_home, db, gapferry):
    place(first=RAIL)
    before = finder.version()
    agent_home.write_settings("duplicates", {"top_words": 5})
    changed = stories.open_finder(agent_home, db)
    assert "reindex" in changed.outdated().en
    assert place(changed, second=RAIL) == {"second": "first"}

    (row,) = gapferry("agent", "reindex", "--home", agent_home.path, "--json").rows
    assert row == {"articles": 2, "stories": 1, "version": changed.version()}
    assert row["version"] != before and changed.outdated() is None
    assert place(third=without(RAIL, 3)) == {"third": "first"}
    assert [entry.action for entry in audit.entries(db)] == ["reindex"]


def test_reindex_undoes_the_merges_of_the_papers_rule(agent_home, db):
    agent_home.write_settings("duplicates", {"mode": "paper"})
    with transaction(db):
        stories.open_finder(agent_home, db).place([notice(1), notice(2)])
    assert stories.count(db) == 1
    agent_home.write_settings("duplicates", {"mode": "verified"})
    stories.reindex(agent_home, db)
    assert stories.count(db) == 2


def test_interrupted_reindex_leaves_the_old_stories(place, agent_home, db):
    def interrupt(done, total):
        raise KeyboardInterrupt

    place(first=RAIL, second=RAIL)
    before = list(map(tuple, db.execute("SELECT * FROM fingerprints")))
    with pytest.raises(KeyboardInterrupt):
        stories.reindex(agent_home, db, progress=interrupt)
    assert list(map(tuple, db.execute("SELECT * FROM fingerprints"))) == before


def test_fitting_needs_enough_articles_and_gives_a_version_that_lasts(place, finder, agent_home, db, gapferry):
    place(first=RAIL)
    assert "at least 200" in gapferry("agent", "reindex", "--fit", "--home", agent_home.path, exits=1).stderr
    fill(finder, db, 200)
    before = finder.version()
    assert before != stories.reindex(agent_home, db, fit=True) == stories.reindex(agent_home, db)
    assert place(copy=without(RAIL, 3)) == {"copy": "first"}


def test_newer_fingerprints_are_refused(place, db):
    stories.SqliteStories(db).restart(Scheme(10, format=FORMAT + 1).pack())
    with pytest.raises(HomeError, match="newer Gapferry"):
        place(first=RAIL)
