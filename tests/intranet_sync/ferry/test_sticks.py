"""Other files on a stick, registered sticks, and what the operator is told of a stranger's."""

import os
import shutil

import pytest

from bundle_format.errors import FerryError
from extranet_agent.operations import sticks as outside
from intranet_sync.ferry import sticks
from intranet_sync.web.application import configure
from shared.errors import InputError
from tests.support.ferry import Agent, files_of, said
from tests.support.outbound import Person
from tests.support.portal import notices, texts


def leave(stick, *names):
    """As FIFOs, which would hang whoever opened them."""
    for name in names:
        (stick / name).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(stick / name)


def test_programs_on_a_stick_are_named_in_the_preview_the_result_and_the_log(circle):
    bundle, stick = circle.agent.ship("a").path, circle.agent.stick()
    leave(stick, "AUTORUN.INF", "照片/a\u202egpj.exe", "RECYCLER/x.scr", "名单.xlsx", f"gapferry/{bundle.name}/x.lnk")
    for report in (circle.portal.take(stick, dry_run=True), circle.portal.take(stick)):
        assert (report.status, report.is_evidence) == ("attention", True)
        assert all(
            name in said(report)
            for name in ("AUTORUN.INF", "a?gpj.exe", "x.scr", "x.lnk", "名单.xlsx", "security officer")
        )
    [logged] = [details for outcome, details in circle.portal.audited("import") if outcome == "programs found"]
    assert (len(logged["programs"]), logged["files"], circle.portal.names()) == (4, ["名单.xlsx"], "a")


def test_housekeeping_is_passed_over_and_a_document_is_named_without_alarm(circle):
    circle.agent.ship("a")
    stick = circle.agent.stick()
    leave(
        stick,
        "System Volume Information/WPSettings.dat",
        "$RECYCLE.BIN/S-1/desktop.ini",
        ".fseventsd/1",
        "._a.exe",
        ".DS_Store",
    )
    assert (said(report := circle.portal.take(stick)), report.status) == ("", "done")
    leave(stick, "notes.txt")
    assert ("notes.txt" in said(report := circle.portal.take(stick)), report.status) == (True, "done")


def test_once_a_stick_is_registered_an_unknown_one_is_refused_both_ways_and_logged(circle, tmp_path):
    exported, stray = circle.agent.ship("a"), tmp_path / "stray"
    shutil.copytree(circle.agent.stick(), stray)
    sticks.register(circle.portal.home, circle.agent.stick(), "一号盘")
    before = files_of(stray)
    for attempt in (circle.portal.take, lambda path: circle.portal.take(path, dry_run=True), circle.portal.export):
        with pytest.raises(FerryError, match="security officer"):
            attempt(stray)
    assert (circle.portal.names(), files_of(stray)) == ("", before)
    assert [outcome for outcome, _ in circle.portal.audited("import")] == ["unknown stick"] * 2
    assert circle.portal.take(exported).status == "done"
    assert circle.portal.audited("import")[-1][1]["stick"] == "一号盘"


def test_a_one_way_site_registers_a_stick_by_the_outside_s_token_and_writes_nothing(circle):
    home, stick = circle.portal.home, circle.agent.stick()
    home.write_settings("ferry", {"one_way": True})
    with pytest.raises(InputError, match="outside first"):
        sticks.register(home, stick)
    circle.agent.operate(outside.add, stick)
    before = files_of(stick)
    assert (sticks.register(home, stick, "A"), sticks.name_of(stick), files_of(stick)) == ("A", "A", before)


def test_administrators_register_sticks_on_the_ferry_page_and_operators_cannot(circle):
    home, stick = circle.portal.home, circle.agent.stick()
    operator, root = Person(home, "li", "operator"), Person(home, "root", "administrator")
    configure(home, find_sticks=lambda: [stick])
    assert operator.post("/ferry/sticks/", path=stick, name="A").status_code == 403
    assert "Registered A" in notices(root.fill("/ferry/sticks/", name="A"))
    assert texts(operator.get("/ferry/sticks/"), "//main//b") == ["A"]


def test_a_stranger_s_stick_is_for_the_security_officer(circle, tmp_path):
    stranger = Agent.new(tmp_path / "stranger")
    stranger.trust(circle.portal)
    told = said(circle.portal.take(stranger.ship("a")))
    assert "Stop, keep the stick as it is, and tell" in told
    assert "enrol" not in told.lower()
