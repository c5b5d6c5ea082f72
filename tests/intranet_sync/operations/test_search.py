from datetime import UTC, date, datetime

import pytest

from intranet_sync.operations.search import search_library
from shared.errors import InputError
from tests.support.library import article, deliver


def test_filters_go_by_name_and_days_by_the_site_s_zone(portal_home):
    portal_home.write_settings("web", {"time_zone": "Asia/Shanghai"})
    deliver(
        portal_home,
        article("https://a.example/1", "港口扩建", source="日报", published=datetime(2024, 3, 5, 15, tzinfo=UTC)),
        article("https://a.example/2", "港口停航", category="航运", published=datetime(2024, 3, 5, 17, tzinfo=UTC)),
    )

    def titles(**filters):
        return [card.article.title for card in search_library(portal_home, "港口", **filters).page.cards]

    assert titles(sources=["日报"]) == titles(last_day=date(2024, 3, 5)) == ["港口扩建"]
    assert titles(categories=["航运"]) == titles(first_day=date(2024, 3, 6)) == ["港口停航"]
    assert titles(last_day=date.max, by_date=True) == ["港口停航", "港口扩建"]
    with pytest.raises(InputError, match="Choose from: Daily, 日报"):
        titles(sources=["晚报"])
