"""What following next-page links costs a browser script, against Playwright clicking through with no replicas.

python -m bench.scripts [--pages 200]

The loopback site has pages of 20 rows, whose next link works only by script. There is no pacing. CPU time and private
memory (USS) cover the agent, Playwright's driver and Chromium. A load is a document that a window loads, from the
site or in a replay: replaying every next page from the start would be 20,100 loads for 200. Requests leave out
robots.txt.
"""

import argparse
import tempfile
import threading
from collections.abc import Callable
from datetime import UTC
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from extranet_agent.fetching.chromium import find_chromium
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.scripts.language import parse
from extranet_agent.scripts.outputs import Outputs, Row
from extranet_agent.scripts.running import checked, open_browser, run_script
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.scripts import Scripts
from shared.home import Home

ROWS = 20
SCRIPT = """<BODED><INIT url="{url}" page="List"/>
  <PAGE name="List">
    <VAR name="Title" xpath="//TABLE/TR/TD[1]"/><BODEDLET code="SaveIntoDB"/>{branch}
    <EVENT xpath="//A[@id='next']" page="List"/>
  </PAGE>
  <PAGE name="Detail"/>
</BODED>"""
BRANCH = """<EVENT xpath="//A[@id='detail']" page="Detail"/>"""


class Site(BaseHTTPRequestHandler):
    """/PAGES/N is the Nth of so many pages. Its links work only by script."""

    def do_GET(self) -> None:
        page = "A detail"
        if self.path.count("/") == 2 and not self.path.endswith("detail"):
            pages, number = map(int, self.path[1:].split("/"))
            page = "<table>" + "".join(f"<tr><td>{number}-{row}<td>x" for row in range(ROWS)) + "</table>"
            page += f"""<a id=detail onclick="location='{number}-detail'">detail</a> """
            page += f"""<a id=next onclick="location='{number + 1}'">next</a>""" if number < pages else ""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Meter:
    """This process, with Playwright's driver and Chromium."""

    def __init__(self, pages: int) -> None:
        self._marks = {pages // 4, pages // 2, pages}
        self._started = self._cpu_seconds()
        self.cpu_seconds = 0.0
        self.megabytes: list[str] = []

    def _each(self, measure: Callable[[psutil.Process], float]) -> list[float]:
        values = []
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            try:
                values.append(measure(process))
            except psutil.Error:
                continue
        return values

    def _cpu_seconds(self) -> float:
        return sum(self._each(lambda process: sum(process.cpu_times()[:4])))

    def at_page(self, number: int) -> None:
        if number in self._marks:
            own, *others = self._each(lambda process: process.memory_full_info().uss / 1e6)
            self.megabytes.append(f"page {number}: {own:.0f} + {sum(others):.0f}")
            self.cpu_seconds = self._cpu_seconds() - self._started


def with_script(home: Home, url: str, pages: int, branch: str) -> tuple[Meter, str]:
    script, meter, limits = parse(SCRIPT.format(url=url, branch=branch)), Meter(pages), Scripts()

    def on_row(table: str, row: Row) -> None:
        if row["Title"].endswith("-0"):
            meter.at_page(int(row["Title"][:-2]))

    outputs = Outputs(None, limits.max_rows, UTC, on_row)
    with Fetcher(home.settings(Fetching)) as fetcher, open_browser(home, fetcher) as browser:
        report = run_script(script, checked(script, home), browser, limits, outputs)
    if report.problems or outputs.rows != pages * ROWS:
        raise SystemExit(f"{outputs.rows} rows; {report.problems}")
    return meter, f"{report.pages} pages, {report.loads} loads, {report.requests} requests, {browser.replicas} contexts"


def with_playwright(url: str, pages: int) -> Meter:
    meter = Meter(pages)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(Fetching())).new_page()
        page.goto(url)
        for number in range(1, pages + 1):
            page.wait_for_url(f"**/{number}")
            assert len(page.locator("td:first-child").all_text_contents()) == ROWS
            meter.at_page(number)
            if number < pages:
                page.click("#next")
    return meter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--branching-pages", type=int, default=12)
    options = parser.parse_args()
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        home = Home.create("agent", Path(folder, "agent"))
        home.write_settings("fetching", {"allow_hosts": ["127.0.0.1"], "host_delay_seconds": 0})
        origin = f"http://127.0.0.1:{site.server_port}"
        meters = {}
        for name, pages, branch in (
            ("next links", options.pages, ""),
            ("and a detail", options.branching_pages, BRANCH),
        ):
            meters[name], counts = with_script(home, f"{origin}/{pages}/1", pages, branch)
            print(f"{name}: {counts}; {meters[name].cpu_seconds:.1f} CPU s")
            print(f"  private MB, agent + browser: {'; '.join(meters[name].megabytes)}", flush=True)
        peer = with_playwright(f"{origin}/{options.pages}/1", options.pages)
        print(f"plain Playwright: {peer.cpu_seconds:.1f} CPU s\n  private MB: {'; '.join(peer.megabytes)}")
        print(f"CPU, script / plain Playwright: {meters['next links'].cpu_seconds / peer.cpu_seconds:.2f}")
        site.shutdown()


if __name__ == "__main__":
    main()
