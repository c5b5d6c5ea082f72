"""Runs the console under waitress, on loopback only."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress.server import create_server

from extranet_agent.console.editor.benches import Benches
from extranet_agent.console.editor.files import ScriptFiles
from extranet_agent.console.site import LoneEditor, Site, set_site
from extranet_agent.settings.console import Console
from shared.home import Home
from shared.listening import address_of, listen
from shared.web.layout import with_static_files

_HOST = "127.0.0.1"
_THREADS = 12
_LARGEST_REQUEST_BYTES = 32 << 20
_HERE = "extranet_agent.console"


@contextmanager
def serving_console(home: Home, port: int | None = None) -> Iterator[str]:
    """Gives its address, and answers until the process ends. Raises GapferryError."""
    with _serving(home, home.settings(Console).port if port is None else port, None) as origin:
        yield origin


@contextmanager
def serving_editor(home: Home, file: Path | None, url: str = "", port: int = 0) -> Iterator[str]:
    """Gives its address, which holds the token. Raises GapferryError."""
    lone = LoneEditor(secrets.token_urlsafe(24), file and file.absolute(), url)
    if lone.file:
        ScriptFiles(home, None, lone.file).read(lone.file)
    with _serving(home, port, lone) as origin:
        yield f"{origin}/{lone.token}/"


@contextmanager
def _serving(home: Home, port: int, lone: LoneEditor | None) -> Iterator[str]:
    listener = listen(_HOST, port)
    with closing(Benches(home)) as benches:
        port = listener.getsockname()[1]
        set_site(Site(home, port, benches, lone))
        _configure(home, port, f"{_HERE}.editor.urls" if lone else f"{_HERE}.urls")
        server = create_server(
            with_static_files(WSGIHandler()),
            sockets=[listener],
            threads=_THREADS,
            ident="Gapferry",
            max_request_body_size=_LARGEST_REQUEST_BYTES,
        )
        threading.Thread(target=server.run, name="console", daemon=True).start()
        yield address_of(_HOST, listener)


def _configure(home: Home, port: int, urls: str) -> None:
    settings.configure(
        SIDE="agent",
        INSTALLED_APPS=[f"{_HERE}.apps.ConsolePages", "shared.web.apps.SharedWeb"],
        ROOT_URLCONF=urls,
        MIDDLEWARE=[
            "django.middleware.security.SecurityMiddleware",
            f"{_HERE}.middleware.PolicyMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.locale.LocaleMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            f"{_HERE}.middleware.AccessMiddleware",
            "shared.web.questions.QuestionMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "builtins": ["shared.web.wording", "shared.web.layout", f"{_HERE}.buttons", f"{_HERE}.audit_words"],
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.messages.context_processors.messages",
                        f"{_HERE}.pages.page_context",
                    ],
                },
            }
        ],
        ALLOWED_HOSTS=[_HOST, "localhost"],
        # Sessions live in memory, so nothing that could sign somebody in is on the disk or in a backup.
        SECRET_KEY=secrets.token_urlsafe(48),
        SESSION_ENGINE="django.contrib.sessions.backends.cache",
        MESSAGE_STORAGE="django.contrib.messages.storage.session.SessionStorage",
        SESSION_COOKIE_AGE=home.settings(Console).session_hours * 3600,
        SESSION_COOKIE_SAMESITE="Strict",
        # Cookies ignore ports, and one machine may serve several homes.
        SESSION_COOKIE_NAME=f"gapferry_console_{port}",
        CSRF_COOKIE_NAME=f"gapferry_console_csrf_{port}",
        CSRF_COOKIE_HTTPONLY=True,
        CSRF_FAILURE_VIEW=f"{_HERE}.views.errors.stale_form",
        LANGUAGE_COOKIE_NAME="gapferry_language",
        LANGUAGE_CODE="en",
        LANGUAGES=[("en", "English"), ("zh-hans", "中文")],
        DATA_UPLOAD_MAX_MEMORY_SIZE=8 << 20,
        QUESTION_FRAME="console/base.html",
        LOGGING_CONFIG=None,
    )
    django.setup()
    faults = logging.StreamHandler()
    faults.setLevel(logging.ERROR)
    logging.getLogger("django").addHandler(faults)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
