import pytest

from intranet_sync.library.models import Article, Source
from intranet_sync.library.statements import given, statement
from tests.support.library import article, deliver
from tests.support.shelf import url

pytestmark = pytest.mark.usefixtures("each_database")


def titled(title):
    return Article.objects.filter(id__in=given(), title=title)


def test_a_kept_statement_answers_from_the_library_as_it_is_now(portal_home):
    assert statement(titled, "100%").objects(range(9)) == []
    deliver(portal_home, article(url("a"), "100%", "One."), article(url("b"), "Two", "Two."))
    (found,) = statement(titled, "100%").objects(range(9))
    assert (found.date, found.hidden) == (Article.objects.get(title="100%").date, False)
    assert statement(titled, "100%").objects([]) == statement(Article.objects.none).rows() == []


def test_a_statement_made_from_an_answer_is_refused(portal_home):
    with pytest.raises(AssertionError):
        statement(lambda: Article.objects.filter(id=Source.objects.count()))
