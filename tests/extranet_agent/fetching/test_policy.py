"""The address rule, as a pure function: nothing here opens a connection."""

import pytest

from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import AddressRefused
from extranet_agent.fetching.policy import is_permitted, parse_target

NOT_PUBLIC = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.7.7 100.64.0.1 198.18.0.1 192.0.0.8 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_whatever_its_name(address):
    assert not is_permitted("news.example", 80, address, [])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "172.32.0.1"])
def test_a_public_address_is_permitted(address):
    assert is_permitted("news.example", 443, address, [])


@pytest.mark.parametrize(
    ("entry", "host", "port", "address", "permitted"),
    [
        ("wiki.office", "wiki.office", 80, "10.0.0.5", True),
        (" Wiki.Office. ", "wiki.office", 80, "10.0.0.5", True),
        ("wiki.office", "notwiki.office", 80, "10.0.0.5", False),
        ("*.office", "a.b.office", 80, "10.0.0.5", True),
        ("*.office", "backoffice", 80, "10.0.0.5", False),
        ("10.1.0.0/16", "any.example", 80, "10.1.9.9", True),
        ("10.1.0.0/16", "any.example", 80, "10.2.0.1", False),
        ("127.0.0.1:8080", "127.0.0.1", 8080, "127.0.0.1", True),
        ("127.0.0.1:8080", "127.0.0.1", 8081, "127.0.0.1", False),
        ("[::1]:8080", "::1", 8080, "::1", True),
        ("::1", "::1", 1, "::1", True),
        ("内网.example", "xn--v6q792i.example", 80, "10.0.0.5", True),
    ],
)
def test_allow_hosts_exempts_what_it_names_and_no_more(entry, host, port, address, permitted):
    assert is_permitted(host, port, address, [entry]) == permitted


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "１２７.０.０.１", "a.example@127.0.0.1"]
)
def test_a_disguised_address_is_read_as_a_browser_reads_it(host):
    assert parse_target(f"http://{host}/").host == "127.0.0.1"


@pytest.mark.parametrize(
    "url",
    [
        "file:///notes.txt",
        "ftp://a.example/",
        "data:text/html,x",
        "javascript:1",
        "http://",
        "",
        "http://a/" + "x" * 20_000,
    ],
)
def test_nothing_but_a_web_address_is_a_target(url):
    with pytest.raises(AddressRefused):
        parse_target(url)


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://www.paper.example/a", True),
        ("https://img.paper.example/a", True),
        ("http://www.paper.example/a", False),
        ("https://otherpaper.example/a", False),
        ("https://www.paper.example:8443/a", False),
    ],
)
def test_a_sources_headers_go_only_to_its_own_site(url, sent):
    access = Access(site="https://www.paper.example/feed", headers={"Cookie": "id=1"})
    assert bool(access.headers_for(parse_target(url))) == sent
