"""The agent fetches again what it has lost."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from extranet_agent.model.source import Source
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.status import StatusReader, read_status
from extranet_agent.store import sources
from shared.losses import give_up
from tests.support.documents import picture_bytes
from tests.support.gathering import page, prose

PICTURE = '<img src="/p.png">'


@pytest.fixture
def url(agent, web):
    web.put("/p.png", picture_bytes(), "image/png")
    agent.follow(address := web.put("/a.html", page("Bridge opens", inside=PICTURE)))
    agent.gather()
    return address


def is_whole(agent, url):
    return all(agent.home.blobs.get(blob) for blob in agent.article(url).blobs())


@pytest.mark.parametrize("cause", ["time", "check"])
def test_a_whole_store_is_listed_again_only_after_a_while_or_a_check(agent, url, cause):
    reader = StatusReader()
    assert reader.read(agent).missing_files == 0
    aside = agent.home.blobs.folder.rename(agent.home.path / "aside")
    assert reader.read(agent).missing_files == 0
    then = datetime.now(UTC) + timedelta(minutes=11 if cause == "time" else 1)
    with Agent(agent.home, clock=lambda: then) as later:
        assert reader.read(later, then if cause == "check" else None).missing_files > 0
    assert reader.read(agent).missing_files > 0
    aside.rename(agent.home.blobs.folder)
    assert reader.read(agent).missing_files == 0


def test_lost_files_show_in_the_status_and_are_fetched_again(agent, web, url):
    watched = web.put("/notice.html", page("Opening hours"))
    sources.save(agent.db, Source(kind="page", location=watched))
    agent.gather()
    before = agent.article(url)
    shutil.rmtree(agent.home.blobs.folder)
    status = read_status(agent)
    assert status.missing_files == 3 and status.needs_attention
    agent.gather()
    assert agent.article(url) == before and is_whole(agent, url) and is_whole(agent, watched)
    assert read_status(agent).missing_files == 0


def test_a_lost_text_does_not_keep_its_revision_from_crossing(agent, web, url):
    agent.home.blobs.path(agent.article(url).current.body).write_bytes(b"rot")
    web.put("/a.html", page("Bridge opens", paragraphs=[*prose("Bridge opens"), "Correction: in May."]))
    agent.gather()
    assert "Correction" in agent.text(url) and is_whole(agent, url)


def test_a_file_that_is_given_up_no_longer_holds_back_its_article(agent, web, url):
    agent.home.blobs.delete(lost := agent.article(url).current.pictures[0].blob)
    web.put("/a.html", status=404)
    agent.gather()
    agent.gather()
    assert web.hits["/a.html"] == 2 and read_status(agent).missing_files == 1
    give_up(agent.home, [lost])
    agent.gather()
    assert is_whole(agent, url) and agent.article(url).current.pictures[0].withheld
