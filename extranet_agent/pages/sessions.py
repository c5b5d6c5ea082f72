"""A script's latest session, kept beside the secrets and out of the database."""

from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path

import httpx
from pydantic import TypeAdapter, ValidationError

from extranet_agent.model.session import Session, SessionCookie
from shared.files import write_atomic
from shared.folders import inner_mode
from shared.home import Home

_AS_JSON = TypeAdapter(Session)


def _path(home: Home, source_id: str) -> Path:
    return home.path / "secrets" / f"session-{source_id}"


def keep(home: Home, source_id: str, session: Session) -> None:
    (path := _path(home, source_id)).parent.mkdir(mode=inner_mode(), exist_ok=True)
    write_atomic(path, _AS_JSON.dump_json(session), private=True)


def kept(home: Home, source_id: str) -> Session:
    try:
        return _AS_JSON.validate_json(_path(home, source_id).read_bytes())
    except (FileNotFoundError, ValidationError):
        return ()  # The script's next run signs in again.


def forget(home: Home, source_id: str) -> None:
    _path(home, source_id).unlink(missing_ok=True)


def jar_of(session: Session) -> httpx.Cookies:
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
    for cookie in session:
        jar.set_cookie(_for_jar(cookie))
    return httpx.Cookies(jar)


def _for_jar(cookie: SessionCookie) -> Cookie:
    is_wide = cookie.domain.startswith(".")
    return Cookie(
        version=0,
        name=cookie.name,
        value=cookie.value,
        port=None,
        port_specified=False,
        # So the standard library spells a host that has no dot.
        domain=cookie.domain if "." in cookie.domain else f"{cookie.domain}.local",
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=cookie.path,
        path_specified=True,
        secure=cookie.secure,
        expires=None,
        discard=True,
        comment=None,
        comment_url=None,
        rest={},
    )
