"""`agent run`, and what stopping or killing the agent leaves behind."""

import signal
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bundle_format.engine.trusting import enrol
from bundle_format.statements import Identity
from extranet_agent.ferry.station import open_station
from extranet_agent.operations import setup, sticks
from extranet_agent.operations.status import read_status
from extranet_agent.service.due import is_due
from extranet_agent.service.loop import Scheduler
from extranet_agent.service.periodic import Chores
from extranet_agent.settings.due_times import parse_schedule
from extranet_agent.store import log, tasks
from extranet_agent.store.sources import PollState
from intranet_sync.operations import setup as portal_setup
from shared.errors import InputError
from tests.support.command import COMMAND
from tests.support.gathering import Agent, page
from tests.support.web import wait_until

FRIDAY = datetime(2026, 3, 6, 1, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "hours"), [("30m", 0.5), ("每 ２ 小时", 2), ("daily", 24), ("0 8 * * 1-5", 71), ("0 10 * * *", 1)]
)
def test_a_schedule_is_an_interval_or_a_cron_line_in_the_sources_zone(text, hours):
    assert parse_schedule(text).next_after(FRIDAY, ZoneInfo("Asia/Shanghai")) == FRIDAY + timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "0m", "soon", "61 * * * *", "0 0 31 2 *", "* * * * * *"])
def test_a_wrong_schedule_is_explained(text):
    with pytest.raises(InputError, match="not a schedule"):
        parse_schedule(text)


@pytest.mark.parametrize(
    ("schedule", "failures", "minutes", "due"),
    [
        ("1h", 0, 59, False),
        ("1h", 0, 60, True),
        ("1h", 0, -600, True),
        ("1d", 1, 4, False),
        ("1d", 1, 5, True),
        ("1d", 3, 600, False),
        ("1h", 7, 300, False),
        ("1h", 7, 320, True),
        ("1h", 900, 1440, True),
    ],
)
def test_a_failing_source_is_retried_soon_and_then_ever_more_rarely(schedule, failures, minutes, due):
    state = PollState(last_poll=FRIDAY, failures=failures)
    assert is_due(parse_schedule(schedule), state, FRIDAY + timedelta(minutes=minutes), UTC) == due


@contextmanager
def serving(agent):
    stop, told = threading.Event(), []
    thread = threading.Thread(target=Scheduler(agent, stop, told.append, tick_seconds=0.02).serve)
    thread.start()
    try:
        yield told
    finally:
        stop.set()
        thread.join()


def test_the_service_catches_up_once_and_outlives_a_spoilt_settings_file(agent, web):
    agent.follow(schedule="1h")
    agent.follow(name="weekly", schedule="1w")
    agent.gather()
    agent.ahead += timedelta(days=3)
    with serving(agent) as told:
        wait_until(lambda: web.hits["/news.xml"] == 2, "the catch-up")
        settings = agent.home.settings_file.read_text()
        agent.home.settings_file.write_text("[schedule")
        wait_until(lambda: any("not valid TOML" in message.en for message in told), "the complaint")
        agent.home.settings_file.write_text(settings)
        url = web.put("/a.html", page("Bridge opens"))
        agent.follow(url, name="added")
        wait_until(lambda: agent.article(url), "the new source's article")
    assert (web.hits["/news.xml"], web.hits["/weekly.xml"]) == (2, 1)


@pytest.fixture
def paired(tmp_path, web, portal_home):
    home = setup.initialise(tmp_path / "outside", allow_hosts=["127.0.0.1"], host_delay_seconds=0)
    with open_station(home) as station:
        enrol(station, Identity.read(portal_setup.initialise(portal_home.path).path))
    with Agent(home, web) as agent:
        agent.follow(web.put("/a.html", page("Bridge opens")))
        agent.gather()
        yield agent


def test_a_known_stick_gets_one_export_each_time_that_it_appears(paired, tmp_path):
    stick, stranger, mounted = tmp_path / "stick", tmp_path / "stranger", paired.mounted
    stick.mkdir()
    stranger.mkdir()
    sticks.add(paired, stick, "蓝色")
    stick, told = stick.rename(tmp_path / "another letter"), []
    chores = Chores(paired, told.append)
    mounted.append(stranger)
    chores.do_what_is_due()
    assert log.waiting(paired.db) == 1 and not list(stranger.iterdir())
    mounted.append(stick)
    chores.do_what_is_due()
    chores.do_what_is_due()
    assert log.waiting(paired.db) == 0 and sum("can be ejected" in message.en for message in told) == 1


def test_a_scheduled_export_that_fails_shows_in_the_status_and_is_tried_again(paired, tmp_path):
    paired.home.write_settings("schedule", {"export": "1d", "export_to": str(tmp_path / "share")})
    chores = Chores(paired, lambda message: None)
    chores.do_what_is_due()
    [problem] = read_status(paired).problems
    assert "export_to" in problem.en and tasks.get(paired.db, "prune").finished_at
    (tmp_path / "share").mkdir()
    paired.ahead += timedelta(minutes=6)
    chores.do_what_is_due()
    status = read_status(paired)
    assert (status.waiting, status.problems) == (0, []) and list((tmp_path / "share").iterdir())


def test_status_tells_a_quiet_source_from_a_broken_one(agent, web, gapferry):
    agent.ahead = timedelta(days=-9)
    agent.follow(web.put("/a.html", page("Bridge opens")), name="quiet")
    agent.follow(name="broken")
    agent.gather()
    web.put("/broken.xml", status=500)
    agent.gather(days=9)
    [status] = gapferry("agent", "status", "--json", "--home", agent.home.path, exits=3).rows
    assert {each["name"]: each["state"] for each in status["sources"]} == {"quiet": "quiet", "broken": "failing"}
    assert status["waiting"] == 1 and log.get(agent.db, "source-broken").state == "failing"


@pytest.fixture
def stalling(agent, web):
    """Thirty pages, of which the last hangs when first asked for. The feed then forgets them all."""

    def hang(request):
        web.put("/29.html", page("Story 29"))
        request.rfile.read(1)

    urls = [web.put(f"/{number}.html", page(f"Story {number}")) for number in range(30)]
    web.route("/29.html", hang)
    agent.follow(*urls)
    return sorted(urls)


def test_a_killed_run_resumes_and_loses_nothing(agent, web, stalling):
    with subprocess.Popen([*COMMAND, "agent", "gather", "--home", agent.home.path]) as process:
        wait_until(lambda: web.hits["/29.html"] and agent.urls(), "the hanging page")
        process.kill()
    had = agent.urls()
    assert "cut off" in read_status(agent).problems[0].en
    agent.follow()
    assert agent.gather().articles == 30 - len(had) and agent.urls() == stalling
    assert all(web.hits[url.removeprefix(web.origin)] == 1 for url in had)


def test_one_service_a_home_which_stops_cleanly_and_rotates_its_log(agent, web, stalling, gapferry):
    agent.home.write_settings("schedule", {"log_bytes": 1024})
    (agent.home.path / "logs").mkdir()
    (agent.home.path / "logs/run.log").write_text("old\n" * 256)
    with subprocess.Popen([*COMMAND, "agent", "run", "--home", agent.home.path]) as process:
        try:
            wait_until(lambda: web.hits["/29.html"], "the hanging page")
            assert read_status(agent).running
            assert "already working" in gapferry("agent", "run", "--home", agent.home.path, exits=1).stderr
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0 and (agent.home.path / "logs/run.log.1").exists()
    status = read_status(agent)
    assert not status.running and not status.problems and status.articles + status.leads["waiting"] == 30
