"""A real `gapferry agent console`, and a clerk who uses its forms."""

import re
import subprocess
from contextlib import contextmanager

import httpx
from lxml import html

from tests.support.command import COMMAND
from tests.support.web import wait_until

PASSWORD = "correct horse 电池"


@contextmanager
def first_run(side, command, home):
    """The link that a server prints for its first account."""
    words = [*COMMAND, side, command, "--port", "0", "--home", str(home)]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+/setup/\S+", line)))
        finally:
            server.terminate()


def origin_of(link):
    return link.partition("/setup/")[0]


class Clerk(httpx.Client):
    def __init__(self, origin, language="en"):
        headers = {"Accept-Language": language}
        super().__init__(base_url=origin, headers=headers, follow_redirects=True, trust_env=False, timeout=200)

    def press(self, address, files=None, **fields):
        token = html.fromstring(self.get("/sign-in/").text).xpath("//input[@name='csrfmiddlewaretoken']/@value")[0]
        return self.post(address, data={"csrfmiddlewaretoken": token, **fields}, files=files)

    def submit(self, page, selector, **changes):
        """Send a form of the page as it stands, but for `changes`."""
        [form] = html.fromstring(page.text, base_url=str(page.url)).xpath(selector)
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return self.post(form.action or str(page.url), data=fields | changes)

    def agree(self, page):
        return self.submit(page, "//form[@id='question']")

    def wait_for_work(self):
        wait_until(lambda: self.get("/progress/").status_code == 204, "the work to end")


def words(page, selector="//main"):
    return " ".join(" ".join(found.text_content().split()) for found in html.fromstring(page.text).xpath(selector))


def notices(page):
    return words(page, "//*[contains(@class, 'notice')]")
