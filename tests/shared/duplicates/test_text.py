import random
from collections import Counter

import pytest

from shared.duplicates.fingerprints.body import Body
from shared.text.normalising import normalise
from shared.text.segmenting import segmenter, word_counts, words
from tests.support.notices import RAIL

CREDITS = [
    "【编辑：张三】",
    "来源：晚报 2026-03-05 10:21",
    "晨报网 2026-03-05 10:21",
    "晨报记者 张三 编辑 李四",
    "本文地址：https://example.org/a/1.html",
    "当前位置：首页 > 新闻 > 本地",
    "免责声明：本文仅代表作者观点。",
    "扫码关注我们的公众号",
    "评论(12) 收藏 举报",
    "Jane Roe, Staff Writer",
    "Source: The Daily Post",
    "Subscribe to the Daily Post for 5.99 a month.",
    "The post Road opens appeared first on Daily Post.",
    "Copyright 2026 Daily Post. All rights reserved.",
]
FACTS = [
    "2026年3月5日",
    "滨江区水务局",
    "时间：2026-03-05 14:00",
    "联系电话：12345678",
    "资金来源：财政拨款",
    "记者从应急局获悉，事故造成3人受伤。",
    "明日全线停电",
    "关闭3号门",
    "综合执法局",
    "09:30 | 开标",
    "Last day for bids: 5 March",
    "Reporters were told that 3 people were hurt.",
]


@pytest.mark.parametrize("line", CREDITS)
def test_credit_is_dropped_at_either_edge(line):
    assert Body(f"{line}\n{RAIL}\n{line}").lines == Body(RAIL).lines


@pytest.mark.parametrize("line", FACTS)
def test_line_that_may_tell_notices_apart_is_kept(line):
    assert len(Body(f"{line}\n{RAIL}\n{line}").lines) == 6


def test_credit_is_kept_in_the_middle_or_when_it_is_all_there_is():
    assert len(Body(f"{RAIL}\n来源：晚报\n{RAIL}").lines) == 9
    assert Body("来源：晚报").lines == ["来源:晚报"]


def test_width_script_case_and_invisible_characters_are_levelled():
    assert normalise("ＧＤＰ增長\u200b５％，衞\0生\ud800") == "gdp增长5%,卫生"


def test_words_keep_decimals_and_drop_punctuation():
    assert words("经济增长5.2%, said the bank.") == ["经济", "增长", "5.2", "said", "the", "bank"]


def test_own_words_stay_whole(tmp_path):
    assert "摆渡数据包" not in words("导入摆渡数据包")
    assert segmenter(["摆渡数据包"], tmp_path)("导入摆渡数据包") == ["导入", "摆渡数据包"]


def test_counting_words_agrees_with_listing_them():
    pieces = ["银行", "中国人民", "的", "rate", "3", ".", "5%", "_", " ", "\n", "，", "é", "²", "-", "a_b", "〇"]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces[chance.choice((0, 3)) :], k=chance.randrange(12)))
        assert word_counts(text) == Counter(words(text)), text
