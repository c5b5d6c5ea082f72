import re
import shutil
import subprocess

import httpx
from django.db import connections
from prometheus_client.parser import text_string_to_metric_families

from bundle_format.payloads.health import SourceHealth
from intranet_sync.people.accounts import tokens
from tests.support.command import COMMAND
from tests.support.ferry import Agent, Portal, pair
from tests.support.portal import client_for


def figures(text):
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {sample.name.removeprefix("gapferry_") + sample.labels.get("state", ""): sample.value for sample in samples}


def test_the_portals_metrics_show_a_gap_and_a_failing_source_to_operators_alone(tmp_path, blank_portal_database):
    agent, portal = Agent.new(tmp_path / '外网 "一"'), Portal.new(tmp_path / "portal", blank_portal_database)
    pair(agent, portal)
    portal.home.write_settings("web", {"open_reading": True})
    portal.take(agent.ship("a"))
    shutil.rmtree(agent.ship("b", "c").path)
    agent.put(SourceHealth(source_id="1", name="Feed", source_kind="feed", state="failing"))
    portal.take(agent.export())
    operator, reader = client_for(portal.home, "wang", "operator"), client_for(portal.home, "li")
    visitor = client_for(portal.home)
    assert (reader.get("/metrics").status_code, visitor.get("/metrics").status_code) == (403, 401)
    secret = tokens.create_token(operator.user, "Prometheus")
    found = figures(visitor.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).text)
    wanted = {"articles": 1, "ferry_gaps": 1, "ferry_missing_records": 2, "sources_failing": 1}
    assert wanted.items() <= found.items() and found["ferry_age_seconds"] >= 0
    connections.close_all()


def test_the_portals_health_needs_no_account_and_follows_the_database(portal_home):
    visitor = client_for(portal_home)
    assert visitor.get("/health").json() == {"status": "ok"}
    connections.close_all()
    (portal_home.path / "portal.sqlite3").write_bytes(b"ruined" * 1000)
    answer = visitor.get("/health")
    assert (answer.status_code, answer.json()) == (503, {"status": "database"})


def test_the_agent_serves_its_metrics_and_is_healthy_only_while_it_runs(tmp_path):
    agent = Agent.new(tmp_path / "agent")
    agent.gather("a", "b")
    command = [*COMMAND, "agent", "metrics", "--port", "0", "--home", str(agent.home.path)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            origin = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
            with httpx.Client(base_url=origin, trust_env=False, timeout=60) as client:
                wanted = {"waiting_articles": 2, "queue_lengthwaiting": 0, "running": 0, "sources_failing": 0}
                assert wanted.items() <= figures(client.get("/metrics").text).items()
                assert client.get("/health").status_code == 503
                with agent.home.lock("run"):
                    assert client.get("/health").status_code == 200
                assert client.get("/other").status_code == 404
        finally:
            server.terminate()
