"""What a script can do to a page, in real Chromium."""

import time
from types import SimpleNamespace

from extranet_agent import secrets
from tests.support.scripts import ARCHIVE_ROWS, SAVE, SHOW, put_archive, run_in
from tests.support.web import Web

READ = f'<VAR name="Text" xpath="//p"/>{SAVE}'


def test_two_levels_of_categories_as_the_paper_writes_them(browser, home, web):
    first = """<VAR name="Kinds" xpath="//TABLE[1]/TR[1]/TD/A"/>
        <FOREACH name="Kind" from="Kinds">
          <EVENT page="Shelves" xpath="./@HREF"/>
          <BODEDLET code="BODEDlet.Log" archive="C:\\LIB.dll"><PARAM name="Done" value="{var:Kind}"/></BODEDLET>
        </FOREACH>"""
    more = f"""<Page Name="Shelves">
          <BODEDLET code="BODEDlet.SetVariable"><PARAM name="name" value="Links"/>
            <PARAM name="xpath" value="//TD/A"/></BODEDLET>
          <FOREACH name="Link" onvar="Links"><Event page="Papers" onvar="Link" type="URL"/></FOREACH>
        </Page>
        <PAGE name="Papers">
          <VAR name="Title" path="//TABLE[1]/TR/TD[1]"/><VAR name="Author" xpath="//TABLE[1]/TBODY/TR/TD[2]"/>
          <VAR name="Place" xpath="//TABLE[1]/TR/TD[3]/text()"/>{SAVE}
          <EVENT xpath="//A[1]/@href" page="Papers" type="URL"/>
        </PAGE>"""
    ran = run_in(browser, home, put_archive(web), first, more)
    assert ran.texts == ARCHIVE_ROWS
    assert ran.log == ["Done = Birds", "Done = Trees"]


def test_every_mouse_and_key_event(run):
    page = """<input><select><option>a<option value=2>乙</select><b>here</b><i hidden>no</i><p></p><script>
        const note = (on, type, more = () => '') => document.querySelector(on).addEventListener(
            type, event => document.querySelector('p').append(` ${type}${more(event)}`));
        ['dblclick', 'mouseover'].forEach(type => note('b', type));
        ['mousedown', 'mouseup', 'click'].forEach(type => note('i', type));
        ['keydown', 'keypress', 'keyup'].forEach(type => note('input', type, event => ':' + event.key));
        note('input', 'change', event => ':' + event.target.value);
        note('select', 'change', event => ':' + event.target.value);
        </script>"""
    events = [
        ("b", "ONMOUSEOVER", ""), ("b", "ONDBCLICK", ""), ("i", "ONMOUSEDOWN", ""), ("i", "onmouseup", ""),
        ("i", "", ""),
        ("select", "SELECT", "乙"), ("input", "ONKEYDOWN", "Shift"), ("input", "ONKEYUP", "Shift"),
        ("input", "ONKEYPRESS", "k"), ("input", "FILL", "钢铁"), ("i", "ONMOUSEUP", ""),
    ]  # fmt: skip
    steps = "".join(f'<EVENT xpath="//{on}" type="{kind}" value="{value}"/>' for on, kind, value in events)
    assert run(page, steps + READ).texts == [
        "mouseover dblclick mousedown mouseup mousedown mouseup click change:2 keydown:Shift keyup:Shift "
        "keydown:k keypress:k keyup:k change:钢铁 mouseup"
    ]


def test_frames_new_windows_and_ajax(run, web):
    web.put(
        "/inner",
        """<p id=out></p>
        <button onclick="fetch('/data').then(r => r.text()).then(t => setTimeout(() => out.append(t), 200))">go""",
    )
    web.put("/data", "by ajax", "text/plain")
    web.put("/window", "<p>in a window</p>")
    page = "<a href=/window target=_blank>open</a><iframe name=list src=/inner></iframe>"
    page += "<iframe loading=lazy hidden src=/no></iframe>"
    steps = '<EVENT xpath="//a" page="Show"/><EVENT xpath="//button" frame="list" page="Show"/>'
    assert run(page, steps, SHOW).texts == ["in a window", "by ajax"]


def test_waiting_and_scrolling(run):
    page = """<body><script>let n = 0;
        const more = () => document.body.insertAdjacentHTML('beforeend', `<p style="height:200vh">${++n}</p>`);
        setTimeout(more, 2500); onscroll = () => n < 3 && more()</script>"""
    steps = '<WAIT xpath="//p" seconds="60"/><EVENT type="SCROLL" repeat="9"/>'
    assert run(page, steps + READ).texts == ["1", "2", "3"]


def test_slow_pages_that_look_alike_while_loading_are_no_loop(run):
    page = """<div id=list><p>1</p></div><button onclick="turn()">next</button><script>let n = 1;
        const show = () => list.innerHTML = `<p>${n = Math.min(n + 1, 3)}</p>`;
        function turn() { list.innerHTML = 'Loading'; setTimeout(show, 1100) }
        </script>"""
    assert run(page, f'<WAIT xpath="//p"/>{READ}<EVENT xpath="//button" page="First"/>').texts == ["1", "2", "3"]


def test_downloads_are_kept_under_safe_names(run, web, tmp_path):
    named = {"Content-Disposition": "attachment; filename=../%E9%80%9A%E7%9F%A5.pdf"}
    web.put("/get", b"%PDF-1", "application/pdf", headers=named)
    web.put("/plain.txt", "words", "text/plain")
    page = """<a href=/get>one</a> <a href=/plain.txt download>two</a> <a id=made download=made.csv>three</a>
        <script>made.href = URL.createObjectURL(new Blob(['a,b']))</script>"""
    steps = (
        '<FOREACH name="Link" xpath="//a"><EVENT xpath="." type="DOWNLOAD"/><BODEDLET code="SaveDownload"/></FOREACH>'
    )
    assert run(page, steps, folder=tmp_path).problems == []
    kept = {path.name: path.read_bytes() for path in (tmp_path / "downloads").iterdir()}
    assert kept == {"通知.pdf": b"%PDF-1", "plain.txt": b"words", "made.csv": b"a,b"}
    assert (web.hits["/get"], web.hits["/plain.txt"]) == (1, 1)


def test_only_the_script_can_name_a_secret_and_it_cannot_hold_a_password(run, home):
    secrets.put(home, "pin", "4711-secret")
    page = """<b>{secret:pin}</b><input id=a oninput="out.append(value)"><input id=b type=password><p id=out></p>"""
    steps = f"""<VAR name="Said" xpath="//b"/><EVENT xpath="//*[@id='a']" type="FILL" value="{{var:Said}}"/>{READ}
        <EVENT xpath="//*[@id='b']" type="FILL" value="written"/>"""
    ran = run(page, steps)
    assert ran.rows == [{"Said": "{secret:pin}", "Text": "{secret:pin}"}]
    assert ran.problems[0].startswith("Line 3: A password may not be written")


def test_a_bad_branch_spares_the_rest_and_policy_holds_for_every_hop(run, web):
    web.put("/robots.txt", "User-agent: *\nDisallow: /private", "text/plain")
    web.put("/good", "<p>good</p>")
    with Web("127.0.0.2") as forbidden:
        web.put("/away", status=302, headers={"Location": forbidden.put("/", "<p>inside</p>")})
        page = "".join(f"<a href=/{path}>{path}</a> " for path in ("missing", "away", "private", "good"))
        page += f"<script>fetch('{forbidden.origin}/')</script>"
        ran = run(page, '<FOREACH name="Link" xpath="//a"><EVENT xpath="." page="Show"/></FOREACH>', SHOW)
    assert ran.rows == [{"Text": "good"}]
    assert [word in problem for word, problem in zip(("404", "private", "robots"), ran.problems, strict=True)] == [
        True
    ] * 3
    assert (forbidden.requests, web.hits["/private"]) == ([], 0)


def test_a_next_link_that_loops_ends_the_branch(run, web):
    for name, onward in ("ab", "ba"):
        web.route(f"/{name}", lambda request, name=name, onward=onward: request.reply(
            f"<p>{name}</p>Views: {len(web.requests)} <a href=/{onward}>next</a>"
        ))  # fmt: skip
    onward = '<EVENT xpath="//a/@href" page="List"/>'
    ran = run("<a href=/a>go</a>", onward, f'<PAGE name="List">{READ}{onward}</PAGE>')
    assert ran.texts == ["a", "b"]
    assert "already read" in ran.notes[0]


def test_pages_depth_rows_and_time_are_bounded(run, web, monkeypatch):
    page = "<p id=n>0</p><button onclick='n.textContent++'>more</button>"
    onward = '<EVENT xpath="//button" page="First"/>'
    for steps, limit, rows in (
        (READ + onward, "max_pages", 3),
        (READ + onward, "max_rows", 3),
        (onward + READ, "max_depth", 4),
    ):
        ran = run(page, steps, **{limit: 3})
        assert len(ran.rows) == rows
        assert limit in ran.problems[0]
    # The time runs out as the page freezes, which spares spinning through it.
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 20 * web.hits["/freezing"])
    monkeypatch.setattr("extranet_agent.scripts.browsing.browser.time", clock)
    freeze = "const ask = new XMLHttpRequest; ask.open('GET', '/freezing', false); ask.send(); for (;;);"
    frozen = run(f'<p>kept</p><b onclick="{freeze}">x</b>', READ + '<EVENT xpath="//b"/>', max_seconds=20)
    assert frozen.rows == [{"Text": "kept"}]
    assert "max_seconds" in frozen.problems[0]
