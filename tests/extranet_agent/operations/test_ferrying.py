"""Exports, retractions, pruning, requests and releases."""

import os
from datetime import timedelta

import pytest

from bundle_format.engine.station import Origin
from bundle_format.engine.trusting import create_keys, enrol
from bundle_format.payloads.release import Parcel, Release, ReleasedFile
from bundle_format.payloads.request import Request, Wish
from bundle_format.statements import Identity
from extranet_agent.operations import ferry, pruning, requests, retracting
from extranet_agent.returns import outbox
from extranet_agent.returns.requests import take
from extranet_agent.store import log
from intranet_sync.operations import setup as portal_setup
from tests.support.gathering import page

PORTAL = Origin("a" * 32, "portal", "b" * 32, "c" * 32)
ID = "d" * 32


@pytest.fixture
def exported(clerk, agent, web, portal_home, tmp_path):
    """The address of an article that has crossed on a one-way site."""
    create_keys(agent.station, "outside")
    enrol(clerk.station, Identity.read(portal_setup.initialise(portal_home.path).path))
    agent.home.write_settings("ferry", {"one_way": True})
    agent.follow(url := web.put("/a.html", page("Bridge opens")))
    agent.gather()
    (tmp_path / "stick").mkdir()
    assert ferry.export(clerk, tmp_path / "stick").complete
    return url


def receive(agent, *files):
    release = Release(
        release=ID, revision=1, grade="public", approved_hash="e" * 64, parcel=Parcel(title="回函", files=files)
    )
    outbox.receive(agent.db, release, PORTAL, agent.now())


def test_the_ferrys_own_audit_entries_name_the_actor(clerk, audited, exported):
    logged = retracting.logged_url(clerk, f" {exported}?utm_source=mail ")
    assert [retracting.retract(clerk, logged) for _ in range(2)] == [True, False]
    assert audited() == ["trust", "export", "export", "retract"]


def test_pruning_spares_a_file_that_a_release_still_needs(clerk, agent, audited, exported):
    body = agent.article(exported).current.body
    os.utime(agent.home.blobs.path(body), (0, 0))
    receive(agent, ReleasedFile(name="a.html", blob=body, size=1, media_type="text/html"))
    assert pruning.prune(clerk).articles == 0
    agent.ahead = timedelta(days=200)
    assert pruning.prune(clerk, dry_run=True).articles == 1 and agent.article(exported)
    assert pruning.prune(clerk).articles == 1 and audited()[-1] == "prune"
    assert agent.article(exported) is None and agent.home.blobs.get(body)


def test_an_alert_needs_attention_until_it_is_done_and_the_portal_is_told(clerk, agent, audited):
    request = Request(request=ID, revision=1, state="active", wish=Wish(all_terms=("专项债",), alert=True))
    take(agent.home, agent.db, request, PORTAL, agent.now())
    work = requests.alerts_to_do(clerk)
    assert (work.to_register, len(requests.needing_attention(clerk))) == (["专项债"], 1)
    requests.mark_alerts_done(clerk, work)
    [(_, report)] = requests.listing(clerk)
    assert (report.detail, requests.needing_attention(clerk), audited()) == (None, [], ["alerts"])
    assert log.knows(clerk.db, report.item())


def test_a_release_that_failed_needs_attention_until_a_retry_passes_it_on(clerk, agent):
    receive(agent)
    (blocker := outbox.folder_of(agent.home)).write_text("")
    requests.retry_releases(clerk)
    assert "cannot be written" in requests.needing_attention(clerk)[0].en
    blocker.unlink()
    requests.retry_releases(clerk)
    [release] = requests.list_releases(clerk)
    assert (release.state, requests.needing_attention(clerk)) == ("in-outbox", []) and release.path.is_dir()
