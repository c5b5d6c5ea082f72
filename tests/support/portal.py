"""Drives the portal: in this process with Django's client, or for real with `portal serve` and Chromium."""

import os
import re
import subprocess
from contextlib import contextmanager
from unittest.mock import patch

from django.contrib.auth.models import User
from django.db import connections
from django.test import Client
from lxml import html

from intranet_sync.people.accounts import management
from intranet_sync.people.accounts.roles import Role
from intranet_sync.people.models import Account
from intranet_sync.settings.web import Web
from intranet_sync.web.application import configure
from tests.support.command import COMMAND
from tests.support.needs import program

PASSWORD = "correct horse 电池"


def client_for(home, name=None, *roles, groups=(), language="en"):
    """Signed in as a new account with those roles, or with no name a visitor. Spares the slow password hash."""
    configure(home)
    client = Client(headers={"Host": "localhost", "Accept-Language": language})
    if name:
        client.user = User.objects.create(username=name)
        Account.objects.create(user=client.user)
        for group in groups:
            management.create_group(group)
        management.change_account(client.user, roles=map(Role, roles), groups=groups)
        client.force_login(client.user)
    return client


def sign_in(client, name, password=PASSWORD, **more):
    """What the page objects, or nothing."""
    response = client.post("/sign-in/", {"name": name, "password": password}, **more)
    return "" if response.status_code == 302 else notices(response)


def texts(response, path):
    """The text of each element of a page that the XPath finds."""
    assert response.status_code == 200, response.status_code
    return [" ".join(found.text_content().split()) for found in html.fromstring(response.text).xpath(path)]


def headlines(response):
    return texts(response, "//article[contains(@class, 'card')]//h2")


def notices(response):
    return " ".join(texts(response, "//*[contains(@class, 'notice')]"))


@contextmanager
def served(home, port=0):
    """The origin of a real `gapferry portal serve`. It is one process, to start sooner, unless the test has chosen."""
    if "processes" not in home.settings(Web).model_fields_set:
        home.write_settings("web", {"processes": 1})
    command = [*COMMAND, "portal", "serve", "--port", str(port), "--home", str(home.path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield re.search(r"https?://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # Playwright leaves an event loop running in this thread, which Django takes for asynchronous code.
    with patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", package="chromium"))
        try:
            yield browser
        finally:
            # Under that loop Django keeps connections of its own, which would lead the next test to this one's home.
            for connection in connections.all(initialized_only=True):
                connection.close()
                del connections[connection.alias]
        browser.close()


@contextmanager
def visiting(browser, origin, *, client=None, **options):
    """A tab, signed in as `client` is. Fails if a request leaves the origin, or a script or the policy complains."""
    strays, complaints = [], []
    with browser.new_context(base_url=origin, **options) as context:
        if client:
            context.add_cookies([{"name": "gapferry_session", "value": client.session.session_key, "url": origin}])
        context.on("request", lambda request: request.url.startswith(origin + "/") or strays.append(request.url))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        yield page
    assert not strays
    assert not complaints


def fill(response, button, **typed):
    """The address and fields that a browser would send for the button with that label or value."""
    page = html.fromstring(response.text)
    [pressed, *_] = page.xpath("//button[normalize-space() = $name or @value = $name]", name=button)
    [form] = page.xpath("//form[@id = $id]", id=pressed.get("form", "")) or pressed.xpath("ancestor::form")
    fields = {}
    for name, value in [*form.form_values(), (pressed.get("name"), pressed.get("value"))]:
        if name:
            fields.setdefault(name, []).append(value.removeprefix("\n"))
    asked = response.request
    here = asked["PATH_INFO"] + ("?" + asked["QUERY_STRING"] if asked.get("QUERY_STRING") else "")
    return pressed.get("formaction") or form.get("action") or here, {**fields, **typed}


def submit(client, response, button, **typed):
    """Press a button of a page that was fetched earlier, and give the page that results."""
    return client.post(*fill(response, button, **typed), follow=True, headers={"Origin": "http://localhost"})


def agree(client, response):
    """Say yes to the page's question."""
    [button] = texts(response, "//form[@id = 'question']//button")
    return submit(client, response, button)
