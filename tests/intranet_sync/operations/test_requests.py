import pytest

from bundle_format.errors import FerryError
from intranet_sync.operations import requests
from intranet_sync.outbound.models import ENDED, PAUSED
from shared.errors import InputError


def test_a_source_is_asked_for_once_and_a_page_each_time(circle):
    home = circle.portal.home
    first, is_new = requests.add(home, "a.example/rss")
    assert (first.name, first.grade, is_new) == ("https://a.example/rss", "public", True)
    assert requests.add(home, "https://a.example/rss?utm_source=x") == (first, False)
    assert [requests.add(home, "a.example/rss", once=True)[1] for _ in range(2)] == [True, True]
    assert [outcome for outcome, _ in circle.portal.audited("subscription")] == ["approved"] * 3


def test_a_request_is_named_by_its_address_or_the_start_of_its_id(circle):
    home = circle.portal.home
    request, _ = requests.add(home, "a.example/rss")
    with pytest.raises(InputError, match="exactly one"):
        requests.set_state(home, request.token[:3], PAUSED)
    assert requests.set_state(home, request.token[:4].upper(), PAUSED).state == PAUSED
    requests.set_state(home, " a.example/rss ", ENDED)
    assert requests.add(home, "a.example/rss")[1]
    assert [progress.state for _, progress in requests.listed(home)] == ["ended", "waiting"]


def test_a_one_way_site_has_no_requests(circle):
    home = circle.portal.home
    home.write_settings("ferry", {"one_way": True})
    for operation, *values in ((requests.add, "x"), (requests.listed,), (requests.set_state, "x", ENDED)):
        with pytest.raises(FerryError, match="one-way"):
            operation(home, *values)
