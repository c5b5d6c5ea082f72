"""The built-in plug-ins, plug-ins of one's own, and scripts as sources."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from lxml import etree

import gapferry.plugins
from extranet_agent import secrets
from extranet_agent.fetching.errors import Stopped
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.gathering.run import gather
from extranet_agent.model.lead import Lead
from extranet_agent.polling import script as source
from extranet_agent.polling.context import Context
from extranet_agent.settings.fetching import Fetching
from extranet_agent.sources import registry
from extranet_agent.store import log
from extranet_agent.store.database import connect
from tests.support.articles import chinese
from tests.support.scripts import SAVE, SHOW, run_in, script_text

GAME = Path(__file__).parents[3] / "examples" / "game"
OWN = """
from gapferry.plugins import PluginError

def meddle(page):
    page.memory.setdefault("first", page)
    [link] = page.get_variable("Link")
    link.attributes["href"] = "/spoilt"
    page.get_variables().clear()
    page.issue_url_event(link.attributes["href"], "Show")
    page.log(page.extract("//h1")[0].text)
    if link.text == "a":
        page.set_variable("Link", "changed")
    elif link.text == "b":
        page.memory["first"].extract("//h1")
    else:
        raise PluginError("No more.")
"""


def test_the_public_names():
    assert gapferry.plugins.__all__ == ["Item", "PageContext", "PluginError"]


def test_rows_are_saved_in_every_form_and_not_twice(run, tmp_path):
    codes = ("SaveIntoDB", "SaveAsCsv", "SaveAsXml", "SaveAsJsonLines")
    steps = '<VAR name="名 &quot;称" xpath="//p"/>' + "".join(
        f'<BODEDLET code="{code}"><PARAM name="TableName" value="Odd list"/></BODEDLET>' for code in codes
    )
    for _ in range(2):
        assert run("<p>=1+1<p>甲 &lt;b><p>甲 &lt;b>", steps, folder=tmp_path).problems == []
    values = ["=1+1", "甲 <b>", "甲 <b>"]
    with closing(sqlite3.connect(tmp_path / "rows.sqlite3")) as db:
        assert [text for (text,) in db.execute('SELECT "名 ""称" FROM "Odd list" ORDER BY rowid')] == values
    assert (tmp_path / "Odd list.csv").read_text("utf-8-sig").splitlines()[1] == '"\'=1+1"'
    assert etree.parse(tmp_path / "Odd list.xml").xpath("//value/text()") == values
    assert [
        json.loads(line)['名 "称'] for line in (tmp_path / "Odd list.jsonl").read_text("utf-8").splitlines()
    ] == values


def test_a_secret_that_the_site_repeats_reaches_no_row_log_lead_or_file(run, home, web, tmp_path):
    secrets.put(home, "echoed", "Tulip & 口令 77")
    web.put("/file", "key,Tulip & 口令 77", "text/csv")
    web.put("/" + quote("Tulip & 口令 77"), "<p>Tulip &amp; 口令 77</p>")
    page = """<input oninput="out.append(value); out.title = value; out.href = '/' + encodeURIComponent(value)">
        <a id=out></a> <a id=file href=/file>file</a>"""
    steps = f"""<EVENT xpath="//input" type="FILL" secret="echoed"/><VAR name="Title" xpath="//a[1]"/>{SAVE}
        <BODEDLET code="Log"><PARAM name="Said" value="{{var:Title}}"/></BODEDLET>
        <BODEDLET code="EmitLeads"/><BODEDLET code="EmitArticle"/>
        <EVENT xpath="//a[2]" type="DOWNLOAD"/><BODEDLET code="SaveDownload"/>"""
    ran = run(page, steps, folder=tmp_path)
    assert (ran.texts, ran.log) == (["***"], ["Said = ***"])
    assert (ran.leads[0].url, ran.leads[0].title) == (web.url("/***"), "***")
    assert b"<p>***</p>" in ran.leads[0].page
    assert b">***</a>" in ran.leads[1].page
    assert "Tulip" not in repr(ran)
    assert (tmp_path / "downloads" / "file").read_text() == "key,***"


def test_unique_url_event_opens_each_address_once(run, web):
    for name in "ab":
        web.put(f"/{name}", f"<p>{name}</p>")
    steps = """<FOREACH name="Link" xpath="//a"><BODEDLET code="BODEDlet.UniqueUrlEvent">
        <PARAM name="PageScript" value="Show"/><PARAM name="xpath" value="."/><PARAM name="type" value="URL"/>
        </BODEDLET></FOREACH>"""
    assert run("<a href=/a>1</a><a href=/a#top>2</a><a href=b>3</a>", steps, SHOW).texts == ["a", "b"]


def test_a_plug_in_cannot_change_what_others_see(run, home, web):
    (home.path / "plugins").mkdir(exist_ok=True)
    (home.path / "plugins" / "own.py").write_text(OWN)
    for name in "abc":
        web.put(f"/{name}", f"<p>{name}</p>")
    page = "<h1>start</h1>" + "".join(f"<a href=/{name}>{name}</a>" for name in "abc")
    ran = run(page, '<FOREACH name="Link" xpath="//a"><BODEDLET code="own.meddle"/></FOREACH>', SHOW)
    assert [row["Text"] for row in ran.rows] == ["a", "b", "c"]
    assert ran.log == ["start"] * 3
    for said, problem in zip(("cannot change", "had left", "own.meddle failed: No more."), ran.problems, strict=True):
        assert said in problem


def test_a_plug_in_is_found_by_its_entry_point(run, tmp_path, monkeypatch):
    (tmp_path / "greeting.py").write_text("def greet(page):\n    page.set_variable('Said', page.params['to'])\n")
    (details := tmp_path / "greeting-1.dist-info").mkdir()
    (details / "METADATA").write_text("Name: greeting\nVersion: 1\n")
    (details / "entry_points.txt").write_text("[gapferry.plugins]\nGreet = greeting:greet\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert run("<p>x", f'<BODEDLET code="Greet"><PARAM name="to" value="all"/></BODEDLET>{SAVE}').texts == ["all"]


def test_the_game_example_signs_in_and_plays_one_move_in_each_game(browser, home):
    shutil.copytree(GAME, home.path / "plugins", dirs_exist_ok=True)
    secrets.put(home, "game-password", "three in a row")
    command = [sys.executable, "-B", GAME / "club.py", "three in a row", "0"]
    text = (GAME / "noughts.xml").read_text("utf-8")
    first, _, more = text.partition('<PAGE name="SignIn">')[2].removesuffix("</BODED>\n").partition("</PAGE>")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as club:
        try:
            ran = run_in(browser, home, club.stdout.readline().strip(), first, more)
        finally:
            club.terminate()
        assert ran.texts == ["first | 2 | X won", "second | 5 | open"]
        assert club.stderr.read().count('"POST ') == 3


def test_leads_found_before_a_run_is_cut_short_are_kept(agent_home, monkeypatch, tmp_path):
    def cut_short(script, plugins, browser, limits, outputs):
        outputs.emit(Lead("https://example.org/found"))
        raise Stopped

    monkeypatch.setattr(source, "run_script", cut_short)
    (file := tmp_path / "site.xml").write_text(script_text("https://example.org/", ""))
    with Fetcher(agent_home.settings(Fetching)) as fetcher:
        batches = source.poll(registry.draft({"location": str(file)}), Context(agent_home, fetcher))
        assert next(batches).leads == (Lead("https://example.org/found"),)
        with pytest.raises(Stopped):
            next(batches)


def test_a_scripted_site_reaches_the_log_as_articles(agent_home, web, tmp_path):
    web.put("/linked.html", chinese())
    web.put("/members.html", chinese().replace("。", "！"))
    web.put("/", """<ul><li><a href=/linked.html>公开的通知</a><li><a>只有一行的中标结果</a></ul><i>某市</i>
        <button onclick="location='/members.html'">more</button>""")  # fmt: skip
    first = """<VAR name="Title" xpath="//li/a"/><VAR name="地区" xpath="//i"/><BODEDLET code="EmitLeads"/>
        <EVENT xpath="//button" page="Inside"/>"""
    file = tmp_path / "site.xml"
    file.write_text(
        script_text(web.url("/"), first, '<PAGE name="Inside"><BODEDLET code="EmitArticle"/></PAGE>'), "utf-8"
    )
    with closing(connect(agent_home)) as db:
        registry.add(db, agent_home, {"location": str(file)})
        tally = gather(agent_home, db)
        articles = list(log.articles(db))
    assert not tally.problems
    assert sorted(article.url.removeprefix(web.origin)[:2] for article in articles) == ["/#", "/l", "/m"]
    row = next(article for article in articles if "#" in article.url)
    assert (row.current.title, dict(row.fields)) == ("只有一行的中标结果", {"地区": ("某市",)})
    assert web.hits["/members.html"] == 1
