import threading
import time

import psutil
import pytest

from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.models import Article, Quarantined
from intranet_sync.operations.setup import initialise
from intranet_sync.web import background
from intranet_sync.web.application import configure
from shared.progress import unwatched
from tests.support.ferry import Agent, Portal
from tests.support.library import WHEN, stored
from tests.support.portal import agree, headlines, notices, submit, texts
from tests.support.web import wait_until


def finished(client, path):
    wait_until(lambda: client.get("/ferry/progress/").status_code == 204, "the work to end")
    return client.get(path)


def test_an_operator_merges_splits_and_hides(person, plain):
    operator, reader, port = person("li", "operator"), person("wang"), stored("https://news.example/port")

    def curate(action, **more):
        return notices(operator.post(plain.link + "curate/", {"action": action, **more}, follow=True))

    assert "No article has that address" in curate("merge", other="港口")
    for address in (f"http://localhost{port.link}#reprints", port.url):
        assert "one story" in curate("merge", other=address)
        assert len(headlines(reader.get("/"))) == 1
        assert "story of its own" in curate("split")
    assert "hidden" in curate("hide")
    assert headlines(reader.get("/")) == headlines(operator.get("/")) == [port.title]
    assert reader.get(plain.link).status_code == 404
    assert texts(operator.get("/manage/hidden/"), "//main//li//a") == [plain.title]
    curate("show")
    assert len(headlines(reader.get("/"))) == 2


def test_aliases_widen_everyone_s_search_and_a_bad_line_loses_nothing(person, plain):
    administrator = person("a", "administrator")
    refused = administrator.post("/manage/aliases/", {"aliases": "风电＝wind\r\nalone"})
    assert "Line 2" in notices(refused)
    assert texts(refused, "//textarea") == ["风电＝wind alone"]
    administrator.post("/manage/aliases/", {"aliases": "风电＝wind\r\n"})
    assert headlines(person("li").get("/search/?q=风电")) == [plain.title]


def test_an_administrator_releases_from_quarantine(person, rich):
    administrator = person("a", "administrator")
    assert "run.exe" in texts(administrator.get("/ferry/quarantine/"), "//tbody")[0]
    asked = administrator.post(f"/ferry/quarantine/{Quarantined.objects.get().id}/", {"action": "release"})
    page = agree(administrator, asked)
    assert "Nothing is in quarantine" in page.text
    assert "run.exe" in texts(administrator.get(rich.link), "//a[contains(@href, '/attachments/')]")


def test_expiry_is_shown_first_and_spares_stars(person, plain):
    administrator = person("a", "administrator")
    Article.objects.update(arrived_at=WHEN)
    administrator.post(plain.link + "star/", {"on": "1"})
    assert "not a number" in notices(administrator.post("/manage/expiry/", {"gigabytes": "1,5"}))
    assert "greater than zero" in notices(administrator.post("/manage/expiry/", {"days": "0", "confirmed": "1"}))
    shown = administrator.post("/manage/expiry/", {"days": "３０"})
    assert "1 would be spared" in notices(shown)
    assert Article.objects.count() == 2
    submit(administrator, shown, "Remove 1 article")
    assert "Articles removed: 1" in notices(finished(administrator, "/manage/expiry/"))
    assert headlines(administrator.get("/")) == [plain.title]


def test_work_takes_turns_and_a_killed_run_is_reported(portal_home, person, tmp_path):
    operator, form = person("li", "operator"), {"path": f'"{tmp_path / "absent"}"', "task": "import"}
    operator.post("/ferry/begin/", form)
    runner = psutil.Process(background.PortalWork.latest(portal_home).process)
    runner.suspend()
    assert "li has started other work" in notices(operator.post("/ferry/begin/", form, follow=True))
    runner.kill()
    assert "cut off" in notices(finished(operator, "/ferry/"))
    operator.post("/ferry/begin/", form)
    assert "absent is not a folder" in notices(finished(operator, "/ferry/"))


def test_the_one_button_waits_for_the_import_that_the_stick_started(portal_home, tmp_path):
    agent, portal = Agent.new(tmp_path / "outside"), Portal(initialise(portal_home.path))
    agent.trust(portal)
    portal.trust(agent)
    agent.ship("a")
    is_held = threading.Event()

    def import_by_itself():
        with portal_home.lock(IMPORT_LOCK):
            is_held.set()
            time.sleep(1)

    threading.Thread(target=import_by_itself).start()
    is_held.wait()
    work = background.PortalWork(task="import", actor="li", path=str(agent.stick()))
    assert [line.tone for line in background._perform(portal_home, work, unwatched)] == ["good"]


def test_the_result_names_today_s_bundle_and_only_counts_the_old_ones(portal_home, tmp_path):
    agent, portal = Agent.new(tmp_path / "outside"), Portal(initialise(portal_home.path))
    agent.trust(portal)
    portal.trust(agent)
    for name in "ab":
        agent.ship(name)
    portal.take(agent.stick())
    agent.ship("c")
    work = background.PortalWork(task="import", actor="li", path=str(agent.stick()))
    today, rest = (line.headline.en for line in background._perform(portal_home, work, unwatched))
    assert today.endswith("imported (new: 1).") and rest.endswith("not for this portal: 2.")


def test_the_ferry_page_lists_sticks_with_their_bundles(portal_home, person, tmp_path):
    agent = Agent.new(tmp_path / "outside")
    agent.trust(Portal(initialise(portal_home.path)))
    agent.ship(1)
    operator = person("li", "operator")
    configure(portal_home, find_sticks=lambda: [agent.stick(), tmp_path / "pulled out"])
    assert texts(operator.get("/ferry/"), "//main//li") == [
        f"{agent.stick()} 1 bundle PreviewImportFerry this stick",
        f"{tmp_path / 'pulled out'} 0 bundles",
    ]


def test_the_ferry_page_offers_the_folders_in_the_settings(portal_home, person):
    (portal_home.path / "drop").mkdir()
    portal_home.write_settings("web", {"stick_folders": ["drop", "absent"]})
    assert texts(person("li", "operator").get("/ferry/"), "//main//li//b") == [str(portal_home.path.resolve() / "drop")]


@pytest.mark.slow
@pytest.mark.parametrize("holding", ["its bundle", "a program", "a stranger's bundle"])
def test_the_one_button_offers_no_return_bundle_for_a_stick_that_must_be_kept(portal_home, person, tmp_path, holding):
    agent, portal = Agent.new(tmp_path / "outside"), Portal(initialise(portal_home.path))
    agent.trust(portal)
    portal.trust(agent)
    if holding == "a stranger's bundle":
        agent = Agent.new(tmp_path / "stranger")
        agent.trust(portal)
    agent.ship("a")
    if holding == "a program":
        (agent.stick() / "setup.exe").touch()
    operator = person("li", "operator")
    operator.post("/ferry/begin/", {"path": str(agent.stick()), "task": "ferry"})
    page = finished(operator, "/ferry/").text
    assert ('id="leaving"' in page, "security officer" in page) == (holding == "its bundle", holding != "its bundle")
