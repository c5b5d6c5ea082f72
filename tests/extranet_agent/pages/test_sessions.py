"""A script's cookies go only where its browser would send them."""

import httpx
import pytest

from extranet_agent.model.session import SessionCookie
from extranet_agent.pages.sessions import jar_of


@pytest.mark.parametrize(
    ("domain", "url", "is_sent"),
    [
        ("office.example", "https://office.example/in/a.pdf", True),
        ("office.example", "https://files.office.example/in/a.pdf", False),
        (".office.example", "https://files.office.example/in/a.pdf", True),
        (".office.example", "https://backoffice.example/in/a.pdf", False),
        ("office.example", "http://office.example/in/a.pdf", False),
        ("office.example", "https://office.example/out/a.pdf", False),
        ("wiki", "https://wiki/in/a.pdf", True),
    ],
)
def test_where_a_cookie_goes(domain, url, is_sent):
    request = httpx.Request("GET", url)
    jar = jar_of((SessionCookie(name="member", value="1", domain=domain, path="/in", secure=True),))
    jar.set_cookie_header(request)
    assert request.headers.get("cookie") == ("member=1" if is_sent else None)
