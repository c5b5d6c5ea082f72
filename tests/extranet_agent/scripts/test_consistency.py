"""Every branch sees the page as it was, and the site never notices."""

from extranet_agent import secrets
from tests.support.scripts import SAVE, SHOW, script_text

EACH_BUTTON = '<FOREACH name="Button" xpath="//button"><EVENT xpath="." page="Show"/></FOREACH>'
SPOILER = """<button onclick="go(this)">a</button><button onclick="go(this)">b</button><p></p><script>
    let clicks = 0;
    function go(button) {
        const seen = [button.textContent, clicks++, localStorage.n, sessionStorage.n, document.cookie, name];
        document.querySelector('p').append(seen.map(each => each || '-').join(' '));
        localStorage.n = sessionStorage.n = name = 'spoilt'; document.cookie = 'n=spoilt';
        document.querySelectorAll('button').forEach(each => each.remove());
    }</script>"""


def test_a_branch_is_untouched_by_the_clicks_before_it(run, web):
    ran = run(SPOILER, f'{EACH_BUTTON}<VAR name="Left" xpath="count(//button)"/>{SAVE}', SHOW)
    assert ran.texts == ["a - - - - -", "b - - - - -", "2"]
    assert web.hits["/"] == 1


def test_chance_time_and_a_changing_server_replay_alike(run, web):
    web.route("/count", lambda request: request.reply(str(web.hits["/count"]), "text/plain"))
    page = """<button>a</button><button>b</button><p></p><script>
        const made = [Math.random(), Date.now(), +new Date, crypto.randomUUID()];
        const ask = () => fetch('/count').then(r => r.text());
        navigator.serviceWorker.register('/worker.js');
        (async () => made.push(await ask(), await ask()))();
        onclick = event => document.querySelector('p').append(made.join(' '))</script>"""
    first, second = run(page, EACH_BUTTON, SHOW).texts
    assert first == second
    assert first.endswith(" 1 2")
    assert (web.hits["/count"], web.hits["/worker.js"]) == (2, 0)


def test_a_choice_kept_in_the_session_is_not_answered_from_another_branch(run, web):
    chosen = []

    def choose(request):
        chosen.append(request.body.decode())
        request.reply(status=303, headers={"Location": "/result"})

    web.route("/choose", choose)
    web.route("/result", lambda request: request.reply(f"<p>{chosen[-1]}</p>"))
    buttons = "".join(f"<button name=c value={value}>{value}</button>" for value in "aba")
    assert run(f"<form method=post action=/choose>{buttons}</form>", EACH_BUTTON, SHOW).texts == ["c=a", "c=b", "c=a"]
    assert chosen == ["c=a", "c=b"]


def test_a_form_in_parts_is_the_same_form_whatever_its_boundary(run, web):
    web.put("/in", "<p>taken</p>")
    page = "<form method=post action=/in enctype=multipart/form-data><input name=q><button>a</button><button>b</button>"
    assert run(page, EACH_BUTTON, SHOW).texts == ["taken", "taken"]
    assert web.hits["/in"] == 1


def test_two_accounts_are_not_answered_as_one(run, home, web):
    accounts = {"north": "first-password", "south": "second-password"}
    web.route("/in", lambda request: request.reply(f"<p>{request.body[2:5].decode()}</p>"))
    steps = ""
    for name, password in accounts.items():
        secrets.put(home, name, password)
        steps += f"""<FOREACH name="Field" xpath="//input"><EVENT xpath="." type="FILL" secret="{name}"/>
            <EVENT xpath="//button" page="Show"/></FOREACH>"""
    page = "<form method=post action=/in><input name=p type=password><button>go</button></form>"
    assert run(page, steps, SHOW).texts == ["fir", "sec"]


def test_an_element_is_still_known_after_the_page_moves_it(run):
    page = """<b onclick="this.after(document.createElement('i')); last.append('!')">add</b>
        <i id=last onclick="out.append('right one')">x</i><p id=out></p>"""
    steps = f"""<VAR name="Old" xpath="//i"/><EVENT xpath="//b"/><EVENT onvar="Old"/>
        <VAR name="Now" onvar="Old" xpath="./text()"/><VAR name="Text" xpath="//p"/>{SAVE}"""
    assert run(page, steps).texts == ["x | x! | right one"]


def put_chain(web, length, body):
    for number in range(1, length + 1):
        onward = f"<a href=/{number + 1}>next</a>" if number < length else ""
        web.put(f"/{number}", f"<h1>{number}</h1>{body}{onward}")


def test_next_pages_cost_one_load_each(run, web):
    put_chain(web, 8, "")
    onward = '<EVENT xpath="//a" page="First"/>'
    ran = run("<a href=/1>go</a>", f'<VAR name="N" xpath="//h1"/>{SAVE}{onward}', max_depth=1)
    assert ran.texts == list("12345678")
    assert ran.loads == 9


def test_deep_in_a_chain_a_replica_starts_from_the_last_page_with_all_it_inherited(run, web):
    put_chain(web, 7, """<button onclick="go()">a</button><p></p><script>
        const count = store => store.n = +(store.n ?? 0) + 1;
        const seen = [count(localStorage), count(sessionStorage), name += 'x', document.cookie];
        document.cookie = 'n=' + seen[0];
        function go() { document.querySelector('p').append(seen.join(' ')); localStorage.n = sessionStorage.n = 99 }
        </script>""")  # fmt: skip
    ran = run("<a href=/1>go</a>", EACH_BUTTON + '<EVENT xpath="//a" page="First"/>', SHOW)
    assert ran.texts == [f"{n} {n} {'x' * n}" + (f" n={n - 1}" if n > 1 else "") for n in range(1, 8)]
    assert ran.loads == 8 + (2 + 3 + 4) + 2 * 3
    assert set(web.hits.values()) == {1}


def test_a_sign_in_is_sent_once_and_the_run_replays_offline(gapferry, agent_home, web, tmp_path):
    password = "口令 &+~ 9"
    secrets.put(agent_home, "club", password)
    web.put(
        "/",
        "<form method=post action=/in enctype=multipart/form-data>"
        "<input type=password name=p><input type=submit></form>",
    )
    web.put("/in", status=302, headers={"Location": "/home", "Set-Cookie": "s=1"})
    buttons = "".join(f"<button onclick=\"location='/{name}'\">{name}</button>" for name in "ab")
    web.put("/home", f"{buttons}<i>{password}</i>")
    for name in "ab":
        web.route(f"/{name}", lambda request: request.reply(f"<p>{request.path} {request.headers['Cookie']}</p>"))
    steps = '<EVENT xpath="//input[1]" type="FILL" secret="club"/><EVENT xpath="//input[2]"/>'
    file, recording = tmp_path / "club.xml", tmp_path / "club.recording"
    file.write_text(script_text(web.url("/"), steps + EACH_BUTTON, SHOW))
    command = ("agent", "script", "run", file, "--json", "--home", agent_home.path)

    live = gapferry(*command, "--record", recording)
    assert live.rows == [{"table": "Rows", "values": {"Text": f"/{name} s=1"}} for name in "ab"]
    assert [password.encode() in request.body for request in web.requests if request.method == "POST"] == [True]
    assert password.encode() not in recording.read_bytes()

    secrets.remove(agent_home, "club")
    web.requests.clear()
    assert gapferry(*command, "--replay", recording).rows == live.rows
    assert web.requests == []
    assert "not a recording" in gapferry(*command, "--replay", file, exits=1).stderr
