from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.text.dates import date_order, parse_date

SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2016/6/29 15:07:41", "2016-06-29T15:07:41+08:00"),
        ("2026-03-05T09:30:00.123Z", "2026-03-05T09:30:00+00:00"),
        ("2026-03-0509:30", "2026-03-05T09:30:00+08:00"),
        ("2026年3月5日 星期四 下午3点20分", "2026-03-05T15:20:00+08:00"),
        ("二〇二六年十二月二十五日", "2026-12-25T00:00:00+08:00"),
        ("２０２６．０３．０５", "2026-03-05T00:00:00+08:00"),
        ("20260305", "2026-03-05T00:00:00+08:00"),
        ("1772674200000", "2026-03-05T09:30:00+08:00"),
        ("周四, 05 3月 2026 09:30:00 +0800", "2026-03-05T09:30:00+08:00"),
        ("jeu., 05 mars 2026 09:30:00 +0100", "2026-03-05T09:30:00+01:00"),
        ("Thu, 05 Mar 26 09:30 GMT", "2026-03-05T09:30:00+00:00"),
        ("Thu Mar 5 09:30:00 CST 2026", "2026-03-05T09:30:00+08:00"),
        ("March 5th, 2026 at 12:05 a.m. EST", "2026-03-05T00:05:00-05:00"),
        ("March 5, 2026 9:30 GMT+5:30", "2026-03-05T09:30:00+05:30"),
        ("12/25/2026", "2026-12-25T00:00:00+08:00"),
    ],
)
def test_spellings(text, expected):
    assert parse_date(text, SHANGHAI).isoformat() == expected


@pytest.mark.parametrize("text", ["", "2026-02-30", "2026年3月", "version 1.2.3", "0001-01-01", "3小时前", "3月5日"])
def test_what_is_no_whole_date_is_not_guessed(text):
    assert parse_date(text, SHANGHAI) is None


def test_the_sources_zone_settles_an_ambiguous_zone_name():
    chicago = ZoneInfo("America/Chicago")
    assert parse_date("2026-03-05 09:30 CST", chicago).isoformat() == "2026-03-05T09:30:00-06:00"
    assert parse_date("2026-03-05 09:30 CST", SHANGHAI).isoformat() == "2026-03-05T09:30:00+08:00"


@pytest.mark.parametrize(
    ("others", "address", "month"),
    [
        ([], "", None),
        (["02/27/2026"], "", 3),
        (["27/04/2026"], "", 5),
        (["02/27/2026", "27/04/2026"], "", None),
        ([], "https://news.example/2026/03/bridges", 3),
        ([], "https://news.example/202605/t1.html", 5),
        ([], "https://news.example/2026/07/bridges", None),
    ],
)
def test_an_ambiguous_date_is_settled_or_left_unknown(others, address, month):
    found = parse_date("03/05/2026 09:30", ZoneInfo("America/Chicago"), month_first=date_order(others), beside=address)
    assert (found and found.month) == month


@pytest.mark.parametrize(
    "text",
    [
        *("Sex, 23 Out 2026 19:42:00", "23 de octubre del 2026 a las 19:42", "ven, 23 ott 2026 19:42"),
        *("23. Oktober 2026 um 19:42", "23 paź 2026 19:42", "23 октября 2026 г., 19:42", "23 Ekim 2026 19:42"),
        *("2026. október 23. 19:42", "23 tháng 10, 2026 19:42", "23. lokakuuta 2026 19:42"),
    ],
)
def test_months_in_other_languages(text):
    assert parse_date(text).isoformat() == "2026-10-23T19:42:00+00:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("3小时前", "2026-01-02 09:00"), ("昨天 09:30", "2026-01-01 09:30"), ("12月30日", "2025-12-30 00:00")],
)
def test_relative_dates_count_from_when_they_were_seen(text, expected):
    seen = datetime(2026, 1, 2, 12, tzinfo=SHANGHAI)
    assert f"{parse_date(text, SHANGHAI, now=seen):%Y-%m-%d %H:%M}" == expected


@given(st.text("0123456789-/:.+ TZ年月日时十二〇²٣", max_size=30))
def test_any_text_gives_a_zoned_date_or_none(text):
    found = parse_date(text, SHANGHAI, now=datetime(2026, 1, 2, tzinfo=SHANGHAI))
    assert found is None or found.utcoffset() is not None
