"""Runs browser scripts in real Chromium, and a small archive for them to read."""

import uuid
from dataclasses import dataclass, field
from datetime import UTC

from extranet_agent.scripts.language import parse
from extranet_agent.scripts.outputs import Outputs
from extranet_agent.scripts.running import checked, run_script
from extranet_agent.settings.scripts import Scripts

SAVE = '<BODEDLET code="SaveIntoDB"/>'
SHOW = f'<PAGE name="Show"><VAR name="Text" xpath="//p"/>{SAVE}</PAGE>'
ARCHIVE = {"Birds": ("Owls", "Wrens"), "Trees": ("Oaks", "Pines")}


@dataclass
class Ran:
    rows: list = field(default_factory=list)
    leads: list = field(default_factory=list)
    log: list = field(default_factory=list)
    problems: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    loads: int = 0

    @property
    def texts(self):
        assert self.problems == []
        return [" | ".join(row.values()) for row in self.rows]


def script_text(url, first, more=""):
    return f'<BODED><INIT url="{url}" page="First"/>\n<PAGE name="First">{first}</PAGE>\n{more}</BODED>'


def run_in(browser, home, url, first, more="", *, folder=None, **limits):
    """A query of its own keeps this run apart from the others that share the browser's recording."""
    script, ran, loads = parse(script_text(f"{url}?{uuid.uuid4().hex}", first, more)), Ran(), browser.loads
    bounds = Scripts(**limits)
    outputs = Outputs(
        folder, bounds.max_rows, UTC, lambda table, row: ran.rows.append(row), ran.leads.append, ran.log.append
    )
    report = run_script(script, checked(script, home), browser, bounds, outputs)
    ran.problems, ran.notes = [each.en for each in report.problems], [each.en for each in report.notes]
    ran.loads = report.loads - loads
    return ran


def put_archive(web):
    """Two levels of categories, then lists of papers. The first list has a second page, in a new window."""

    def menu(names):
        cells = "".join(f'<TD><A href="{name}.html">{name}</A></TD>' for name in names)
        return f"<h1>Field library</h1><TABLE><TR>{cells}</TR></TABLE>"

    def papers(name):
        rows = "".join(f"<TR><TD>{name} study {n}</TD><TD>Writer {n}</TD><TD>Journal {n}</TD></TR>" for n in (1, 2))
        return f"<TABLE border=1>{rows}</TABLE>"

    for category, shelves in ARCHIVE.items():
        web.put(f"/{category}.html", menu(shelves))
        for shelf in shelves:
            web.put(f"/{shelf}.html", papers(shelf))
    onward = "<SCRIPT>function on(name) { open(name + '.html') }</SCRIPT><A href=\"javascript:on('More')\">next</A>"
    web.put("/Owls.html", papers("Owls") + onward)
    web.put("/More.html", papers("More"))
    return web.put("/archive.html", menu(ARCHIVE))


ARCHIVE_ROWS = [
    f"{name} study {n} | Writer {n} | Journal {n}"
    for name in ("Owls", "More", "Wrens", "Oaks", "Pines")
    for n in (1, 2)
]
