"""The editor, driven in Chromium as an operator would."""

import subprocess
from contextlib import closing, contextmanager

import httpx
import pytest

from extranet_agent import secrets
from extranet_agent.operations.setup import initialise
from extranet_agent.store import log
from extranet_agent.store.database import connect
from extranet_agent.store.sources import all_sources
from tests.support.command import COMMAND
from tests.support.console import PASSWORD, first_run, origin_of
from tests.support.gathering import page
from tests.support.portal import chromium, visiting
from tests.support.scripts import ARCHIVE_ROWS, put_archive, script_text
from tests.support.web import Web, wait_until


class Operator:
    def __init__(self, tab):
        self.tab = tab
        self.copy = tab.frame_locator("#copy")

    def idle(self):
        self.tab.wait_for_selector("body[aria-busy=false]", timeout=200_000)

    def pick(self, *texts):
        for text in texts:
            self.copy.get_by_text(text, exact=True).click()
            self.idle()

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).last.click()
        self.idle()

    def rows(self):
        return [row.replace("\t", " | ") for row in self.tab.locator("#rows tbody tr").all_inner_texts()]


@pytest.fixture(scope="module")
def viewer():
    with chromium() as browser:
        yield browser


@contextmanager
def editing(viewer, home, *arguments, **options):
    command = [*COMMAND, "agent", "script", "edit", *arguments, "--home", str(home.path)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().strip()
            with visiting(viewer, address.rsplit("/", 2)[0], **options) as tab:
                tab.goto(address)
                operator = Operator(tab)
                operator.idle()
                yield operator
        finally:
            server.terminate()


@pytest.mark.timeout(600)
def test_the_two_level_bibliography_is_built_by_clicks_alone(viewer, agent_home, web):
    with editing(viewer, agent_home, "--url", put_archive(web)) as operator:
        for links in (("Birds", "Trees"), ("Owls", "Wrens")):
            operator.pick(*links)
            assert operator.copy.locator("[data-match]").count() == 2
            operator.press("Open each")
        for column in ("Owls study", "Writer", "Journal"):
            operator.pick(f"{column} 1", f"{column} 2")
            operator.press("Make a variable")
        operator.pick("next")
        operator.press("Next page")
        operator.press("Run")
        assert operator.rows() == ARCHIVE_ROWS
        operator.press("Close")
        operator.press("Save as a source")
        operator.press("Save")
        assert "on schedule" in operator.tab.inner_text("#notice")
    assert set(web.hits.values()) == {1}
    assert "EmitLeads" in (agent_home.path / "scripts" / "script-1.xml").read_text()
    with closing(connect(agent_home)) as db:
        assert [source.kind for source in all_sources(db)] == ["script"]


@pytest.mark.timeout(600)
def test_signing_in_and_a_draft_in_chinese_while_the_site_stays_out(viewer, agent_home, web, tmp_path):
    secrets.put(agent_home, "door", "open sesame")
    titles = [f"关于开展第{n}批重点项目申报工作的通知" for n in range(1, 7)]
    items = "".join(
        f"<li><a href=/n/{n}.html>{title}</a><span>2026-03-0{n + 1}</span></li>" for n, title in enumerate(titles)
    )
    web.route("/in", lambda request: request.reply(f"<ul>{items}</ul>" if request.body == b"p=open+sesame" else "no"))
    form = """<form method=post action=/in><input name=p type=password><button>登录</button></form>
        <img src=/dot onerror="top.ran = 1"><img src=/mark.svg>
        <script>top.ran = 1</script><meta http-equiv=refresh content="999;url=/away">"""
    mark = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="top.ran = 1"><circle r="40"/></svg>'
    web.put("/mark.svg", mark, "image/svg+xml")
    file = tmp_path / "site.xml"
    file.write_text(script_text(web.put("/", form), "", "<!-- 先登录 -->"), "utf-8")
    with editing(viewer, agent_home, str(file), locale="zh-CN") as operator:
        tab = operator.tab
        picture = operator.copy.locator("[src^='data:']")
        assert picture.evaluate("async picture => (await picture.decode(), picture.naturalWidth)") == 40
        assert tab.evaluate("window.ran") is None
        assert operator.copy.locator("script, meta, [onerror], [src]:not([src^='data:']), [action]").count() == 0
        assert httpx.get(tab.url.rsplit("/", 2)[0] + "/wrong/", trust_env=False).status_code == 403
        assert (
            httpx.post(tab.url + "start", json={}, headers={"Host": "elsewhere.test"}, trust_env=False).status_code
            == 403
        )

        operator.copy.locator("input").click()
        operator.idle()
        assert tab.input_value("#xpath") == "//input[@name='p']"
        operator.press("填写")
        tab.get_by_label("密钥名称").select_option("door")
        operator.idle()
        operator.pick("登录")
        for name in ("点击并进入", "自动识别列表", "试运行"):
            operator.press(name)
        assert operator.rows() == [f"{title} | 2026-03-0{n + 1}" for n, title in enumerate(titles)]
        operator.press("关闭")
        operator.press("保存")
    assert "<!-- 先登录 -->" in file.read_text("utf-8")
    assert web.hits["/in"] == 1


@pytest.mark.timeout(600)
def test_two_sites_in_one_sitting_become_two_sources_and_an_empty_script_none(viewer, tmp_path, web):
    def listing(site, *titles):
        links = "".join(f"<li><a href={site.put(f'/{title}.html', page(title))}>{title}</a>" for title in titles)
        return site.put("/", f"<ul>{links}</ul>")

    def save_as_source(name):
        operator.press("Save as a source")
        tab.fill("#name", name)
        operator.press("Save")
        return tab.inner_text("#notice")

    home = initialise(tmp_path / "agent", allow_hosts=["127.0.0.1"], host_delay_seconds=0)
    with Web() as other, first_run("agent", "console", home.path) as link, visiting(viewer, origin_of(link)) as tab:
        tab.goto(link)
        for name, text in {"name": "li", "password": PASSWORD, "again": PASSWORD}.items():
            tab.fill(f"[name={name}]", text)
        tab.click("main button")
        tab.goto("/scripts/editor/")
        operator = Operator(tab)
        operator.idle()
        tab.fill("#address", first := listing(web, "Tides", "Quays"))
        operator.press("Open")
        assert "sends nothing" in save_as_source("Site A")
        assert not list(home.path.glob("scripts/*.xml"))
        operator.pick("Tides", "Quays")
        operator.press("Open each")
        assert "the source Site A" in save_as_source("Site A")

        tab.fill("#address", second := listing(other, "Locks", "Weirs"))
        operator.press("Open")
        operator.press("Save")
        assert "reads another site" in tab.inner_text("#notice")
        assert "the source Site B" in save_as_source("Site B")
        operator.press("Save as…")
        tab.fill("#name", "script-1")
        operator.press("Save")
        assert "Choose another name" in tab.inner_text("#notice")

        operator.press("Open a script…")
        tab.get_by_role("link", name="Site A").click()
        tab.wait_for_url("**script-1.xml")
        operator.idle()
        assert tab.input_value("#address") == first
        tab.click("#new")
        tab.wait_for_url("**?new")
        operator.idle()
        assert tab.input_value("#address") == ""
        with closing(connect(home)) as db:
            wait_until(lambda: len(list(log.articles(db))) == 4, "the schedule to gather both")
            found = {article.current.title: article.findings[0].source_name for article in log.articles(db)}
    assert found == {"Tides": "Site A", "Quays": "Site A", "Locks": "Site B", "Weirs": "Site B"}
    assert second in (home.path / "scripts" / "script-2.xml").read_text()
