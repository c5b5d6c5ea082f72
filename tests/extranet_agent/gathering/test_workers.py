"""Real Redis, and real workers in processes of their own."""

import subprocess
import threading
import time
from contextlib import ExitStack

import pytest
from redis import Redis

from extranet_agent.store import log
from extranet_agent.workers.broker import BrokerUnreachable
from extranet_agent.workers.timetable import SharedTimetable
from tests.support.command import COMMAND
from tests.support.documents import picture_bytes
from tests.support.gathering import page, prose
from tests.support.needs import program
from tests.support.web import free_port, listening, wait_until


@pytest.fixture
def redis(agent, tmp_path):
    port = free_port()
    command = [
        program("redis-server", package="redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: listening(port), "Redis")
            server.url = f"redis://127.0.0.1:{port}/0"
            agent.home.write_settings("workers", {"redis_url": server.url, "lease_seconds": 3, "threads": 2})
            yield server
        finally:
            server.kill()


@pytest.fixture
def start_worker(agent, redis, tmp_path):
    """A worker has a copy of the settings, and no home."""

    def start():
        (tmp_path / "worker.toml").write_bytes(agent.home.settings_file.read_bytes())
        command = [*COMMAND, "agent", "worker", "--settings", tmp_path / "worker.toml"]
        worker = started.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        started.callback(worker.kill)
        assert any("ready" in line for line in worker.stderr)
        return worker

    with ExitStack() as started:
        yield start


def test_every_article_arrives_once_and_paced_though_a_worker_is_killed(agent, web, start_worker):
    agent.home.write_settings("fetching", {"host_connections": 8, "host_delay_seconds": 0.2})
    workers, times, all_busy = [start_worker(), start_worker()], [], threading.Event()

    def answer(request):
        times.append(time.monotonic())
        # The first four are held until each worker has two, so the one that is killed dies with work in hand.
        if len(times) == 4:
            workers[0].kill()
            all_busy.set()
        all_busy.wait(60)
        request.reply(page(request.path, inside='<p><img src="/a.png"></p>' if request.path == "/0" else ""))

    web.put("/a.png", picture_bytes(), "image/png")
    urls = [web.route(f"/{number}", answer) for number in range(12)]
    agent.follow(*urls)
    tally = agent.gather()
    assert (tally.articles, tally.failed, tally.problems) == (12, 0, [])
    assert log.top(agent.db) == 12 + 1, "one record for each article, and the source's health"
    assert all(agent.text(url).split("\n") == prose(url.removeprefix(web.origin)) for url in urls)
    assert agent.article(urls[0]).current.pictures[0].blob
    assert len(times) == 12 + 2 and times[-1] - times[0] > 12 * 0.2
    workers[1].terminate()
    assert workers[1].wait(60) == 0


def test_a_turn_or_a_pause_on_one_machine_holds_on_another(redis):
    with Redis.from_url(redis.url) as first, Redis.from_url(redis.url) as second:
        here, there = SharedTimetable(first), SharedTimetable(second)
        assert here.take_turn("a.example", 100) == 0 == there.take_turn("b.example", 100)
        assert 50 < there.take_turn("a.example", 100) <= 100
        here.pause("a.example", 500)
        there.pause("a.example", 5)
        assert 400 < there.paused_seconds("a.example") <= 500 and here.paused_seconds("b.example") == 0


def test_with_no_worker_or_no_redis_the_leads_wait_and_the_operator_is_told(agent, web, redis):
    agent.home.write_settings("workers", {"wait_seconds": 0.5})
    agent.follow(*(web.put(f"/{number}", page(f"Story {number}")) for number in range(5)))
    tally = agent.gather()
    assert tally.postponed == 5 and "agent worker" in tally.problems[0].en and not agent.urls()
    redis.kill()
    redis.wait()
    with pytest.raises(BrokerUnreachable):
        agent.gather()
    agent.home.write_settings("workers", {"redis_url": None})
    assert agent.gather().articles == 5
