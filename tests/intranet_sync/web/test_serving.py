import socket
from urllib.parse import urlsplit

import httpx
import psutil

from tests.support.portal import served


def test_the_deployment_checks_are_clean_behind_tls(portal_home, gapferry):
    check = ("portal", "serve", "--check", "--home", portal_home.path)
    assert "security.W" in gapferry(*check, exits=3).stdout
    portal_home.write_settings("web", {"public_url": "https://news.office.example"})
    assert "found nothing" in gapferry(*check).stdout


def test_behind_tls_plain_requests_are_sent_there_and_cookies_are_secure(portal_home, person):
    portal_home.write_settings("web", {"public_url": "https://news.office.example"})
    visitor = person()
    assert visitor.get("/sign-in/")["Location"] == "https://news.office.example/sign-in/"
    page = visitor.get("/sign-in/", secure=True)
    assert page.cookies["gapferry_csrf"]["secure"]
    assert "max-age" in page["Strict-Transport-Security"]


def test_a_taken_port_is_explained(portal_home, gapferry):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = gapferry("portal", "serve", "--port", taken.getsockname()[1], "--home", portal_home.path, exits=1)
    assert "running already" in refusal.stderr


def test_by_default_several_processes_share_the_port_are_replaced_and_end_with_the_first(
    each_database, portal_home, plain
):
    portal_home.write_settings("web", {"open_reading": True, "processes": 0})
    with served(portal_home) as origin, httpx.Client(trust_env=False, timeout=120) as browser:
        assert urlsplit(origin).hostname == "127.0.0.1"
        assert plain.title in browser.get(origin, headers={"Connection": "close"}).text
        [server] = [child for child in psutil.Process().children() if "serve" in child.cmdline()]

        def workers():
            return [child for child in server.children() if "--multiprocessing-fork" in child.cmdline()]

        first = workers()
        assert 2 <= len(first) <= 4
        for worker in first:
            worker.kill()
        psutil.wait_procs(first)
        assert plain.title in browser.get(origin).text
        replacements = workers()
    assert replacements
    assert not any(worker.is_running() for worker in replacements)
