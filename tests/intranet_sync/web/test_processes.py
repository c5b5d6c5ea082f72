import httpx
import pytest

from intranet_sync.library.reading.search.aliases import set_aliases
from intranet_sync.library.upkeep import curation
from tests.support.library import article, deliver, stored
from tests.support.portal import client_for, headlines, served
from tests.support.shelf import BRIDGE, ORCHARD, url


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
def test_two_servers_share_a_session_and_see_each_change(portal_home, each_database):
    portal_home.write_settings("web", {"processes": 1})
    cookies = {name: cookie.value for name, cookie in client_for(portal_home, "li", "reader").cookies.items()}
    deliver(portal_home, article(url("a"), "大桥通车", BRIDGE))
    with (
        served(portal_home) as first,
        served(portal_home) as second,
        httpx.Client(cookies=cookies, timeout=60, trust_env=False) as reader,
    ):

        def found():
            return [headlines(reader.get(f"{origin}/search/?q=大桥|林檎")) for origin in (first, second)]

        assert found() == [["大桥通车"]] * 2
        deliver(portal_home, article(url("x"), "苹果丰收", ORCHARD))
        set_aliases("林檎 = 苹果")
        curation.hide(stored(url("a")))
        assert found() == [["苹果丰收"]] * 2
