import pytest
from django.contrib.auth.models import User

from intranet_sync.library.models import Article
from intranet_sync.people import briefings, personal
from intranet_sync.people.briefings import Typed
from intranet_sync.people.models import SavedSearch
from shared.errors import InputError


@pytest.fixture
def readers(portal_home):
    return [User.objects.create(username=name) for name in ("li", "wang")]


def test_editing_a_briefing_touches_nobody_else_s(readers, plain):
    li, wang = readers
    for reader in readers:
        for article in Article.objects.order_by("id"):
            briefings.set_picked(reader, article, True)
    (first, second), theirs = briefings.picks_of(li), briefings.picks_of(wang)
    briefings.edit(li, Typed("周报", remarks={first.id: "重点", theirs[0].id: "越权"}), "up", second.id)
    assert [(pick.id, pick.remark) for pick in briefings.picks_of(li)] == [(second.id, ""), (first.id, "重点")]
    assert briefings.briefing_of(li).title == "周报"
    briefings.edit(li, Typed("周报"), "remove", theirs[0].id)
    briefings.edit(li, Typed("周报"), "clear")
    assert (briefings.picks_of(li), briefings.briefing_of(li).title) == ([], "")
    assert [pick.remark for pick in briefings.picks_of(wang)] == ["", ""]


def test_saved_searches_are_named_limited_and_one_s_own(readers):
    li, wang = readers
    with pytest.raises(InputError, match="a name"):
        personal.save_search(li, "", "q=港口")
    SavedSearch.objects.bulk_create(SavedSearch(user=li, name=str(number)) for number in range(200))
    with pytest.raises(InputError, match="200 saved searches"):
        personal.save_search(li, "港口", "q=港口")
    assert personal.save_search(li, "7", "") == "7"
    saved = SavedSearch.objects.get(name="7")
    personal.forget(wang, search=saved.id)
    assert SavedSearch.objects.count() == 200
    personal.forget(li, search=saved.id)
    assert not SavedSearch.objects.filter(name="7").exists()
