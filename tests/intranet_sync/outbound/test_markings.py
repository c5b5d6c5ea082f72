"""Markings are judged by where and how they stand, and running text by its words. The lines are model-written."""

from pathlib import Path

import pytest

from intranet_sync.outbound.scan.hits import Piece, Place, Screening
from intranet_sync.outbound.scan.text import Watchlist, scan_pieces

SAMPLES = Path(__file__).parents[2] / "samples/markings"
BODY = "各单位：现将下季度工作安排印发给你们，请结合实际抓好落实。"


def verdict(text, place=Place.TEXT):
    pieces = [Piece(place, f"{text}\n{BODY}" if place == Place.TEXT else text)]
    return Screening.of(scan_pieces(pieces, Watchlist())).verdict


def lines(wanted):
    """A tab or a line break within a sample is written as an escape."""
    listed = (SAMPLES / f"{wanted}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace(r"\n", "\n").replace(r"\t", "\t") for line in listed]


@pytest.mark.parametrize("wanted", ["blocked", "review", "clear"])
def test_a_line_at_the_head_of_a_text(wanted):
    assert {line: got for line in lines(wanted) if (got := verdict(line)) != wanted} == {}


@pytest.mark.parametrize("place", [Place.MARGIN, Place.STAMP, Place.PICTURE])
def test_a_header_or_stamp_is_judged_no_more_lightly_and_blocks_nothing_innocent(place):
    assert [line for line in lines("blocked") if verdict(line, place) != "blocked"] == []
    assert [line for line in lines("review") if verdict(line, place) == "clear"] == []
    assert [line for line in lines("clear") if verdict(line, place) == "blocked"] == []


def test_the_same_word_is_judged_by_its_place():
    assert (verdict("某某单位机密"), verdict("某某单位机密", Place.MARGIN)) == ("clear", "review")
    assert [verdict(name, Place.NAME) for name in ("机密_报告.docx", "预算-内部.xlsx", "杜绝密集.pdf")] == [
        "blocked",
        "review",
        "clear",
    ]
    assert (verdict("商业秘密", Place.TERMS), verdict("绝密", Place.TERMS)) == ("review", "blocked")
    assert verdict("经过多年研究，科学家终于揭开了这种候鸟能够飞越大洋的\n秘密。") == "clear"


def test_a_passage_is_shown_in_its_context_and_its_reason_holds_no_number():
    [hit] = scan_pieces([Piece(Place.TEXT, "退款至 4111111111111111 即可")], Watchlist())
    assert (hit.before, hit.found, hit.after) == ("退款至 ", "4111111111111111", " 即可")
    assert hit.reason.en == "A number (…1111) may be a bank-card number."
