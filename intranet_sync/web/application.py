"""Makes the WSGI application for a home."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from intranet_sync.settings.web import Web
from shared.files import write_atomic
from shared.home import Home
from shared.listening import is_loopback
from shared.media import FindSticks, removable_media
from shared.web.layout import with_static_files

_SECRET_FILE = "web.key"
_SECRET_BYTES = 48
_YEAR_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class _Site:
    home: Home
    web: Web
    find_sticks: FindSticks


# Django's settings and database belong to the process, and so does this.
_site: _Site


def current_home() -> Home:
    return _site.home


def web_settings() -> Web:
    """`[web]` as it was when this process began to serve."""
    return _site.web


def offered_sticks() -> list[Path]:
    """Those that are plugged in, then those of `[web] stick_folders` that are there."""
    folders = (Path(os.path.realpath(_site.home.path / name)) for name in _site.web.stick_folders)
    return list(dict.fromkeys([*_site.find_sticks(), *filter(os.path.isdir, folders)]))


def configure(home: Home, web: Web | None = None, find_sticks: FindSticks = removable_media) -> None:
    """Complete Django's settings from the home, which `open_portal` has opened."""
    global _site
    web = web or home.settings(Web)
    _site = _Site(home, web, find_sticks)
    settings.SECRET_KEY = _secret(home)
    settings.ALLOWED_HOSTS = _allowed_hosts(web)
    settings.CSRF_TRUSTED_ORIGINS = [web.public_url.rstrip("/").lower()] if web.public_url else []
    settings.SESSION_COOKIE_AGE = web.session_days * 24 * 3600
    settings.SECURE_HSTS_SECONDS = _YEAR_SECONDS if web.behind_tls else 0
    settings.SECURE_SSL_HOST = web.public_url.removeprefix("https://").rstrip("/") if web.behind_tls else None
    for name in (
        "SESSION_COOKIE_SECURE",
        "CSRF_COOKIE_SECURE",
        "SECURE_SSL_REDIRECT",
        "SECURE_HSTS_INCLUDE_SUBDOMAINS",
        "SECURE_HSTS_PRELOAD",
    ):
        setattr(settings, name, web.behind_tls)


def make_application() -> WSGIApplication:
    """Call `configure` first."""
    return with_static_files(WSGIHandler())


def _allowed_hosts(web: Web) -> list[str]:
    local = ["localhost", "127.0.0.1", "[::1]"]
    if web.public_url:
        return [web.public_host, *local]
    # On an office network nobody has told us which of this machine's names the readers use.
    return [web.host, *local] if is_loopback(web.host) else ["*"]


def _secret(home: Home) -> str:
    """Shared by every web process of the home. Losing it only signs everyone out."""
    path = home.path / _SECRET_FILE
    with home.lock("web-key", wait_seconds=30):
        if not path.exists() or path.stat().st_size < _SECRET_BYTES:
            write_atomic(path, secrets.token_urlsafe(_SECRET_BYTES).encode(), private=True)
        return path.read_text(encoding="latin-1")
