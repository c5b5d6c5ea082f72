"""What stays the same from one visit, or one story, to the next."""

import pytest

from extranet_agent.extraction.article.extract import extract_article
from tests.support.articles import STORY, chinese

SLOGAN = "河湾的大事小事，尽在掌上河湾客户端，欢迎各位读者投稿爆料。"


def content_hash(**parts):
    return extract_article(chinese(**parts)).content_hash


def marks_shared_with_another_story(ending):
    other = chinese(after=ending).replace("，", "，据悉", 9)
    return set(extract_article(other).line_marks) & set(extract_article(chinese(after=ending)).line_marks)


@pytest.mark.parametrize(
    "parts",
    [
        {"byline": "浏览次数：{}"},
        {"after": "<p>阅读 {}</p>"},
        {"after": "<p>{} views</p>"},
        {"after": '<p>附件【<a href="/a.pdf">方案.pdf</a>】已下载{}次</p>'},
        {"within": '<img src="/a.jpg?token={}">'},
        {"outside": '<ul><li><a href="/{0}">第{0}条热门新闻</a></li></ul>'},
    ],
)
def test_a_counter_is_no_revision(parts):
    before, after = ({name: markup.format(count) for name, markup in parts.items()} for count in (12, 3456))
    assert content_hash(**before) == content_hash(**after)


@pytest.mark.parametrize(
    "markup",
    [
        "<p>总投资{}万元。</p>",
        "<p>开工仪式的直播共有{}次浏览，是今年以来最多的一场。</p>",
        '<p><a href="/a.pdf">方案第{}稿.pdf</a></p>',
    ],
)
def test_a_changed_fact_is_a_revision(markup):
    assert content_hash(within=markup.format(12)) != content_hash(within=markup.format(13))


def test_a_slogan_goes_once_it_is_known_to_repeat_and_that_is_no_revision():
    html = chinese(after=f"<p>{SLOGAN}</p>")
    first = extract_article(html)
    later = extract_article(html, repeated=marks_shared_with_another_story(f"<p>{SLOGAN}</p>"))
    assert first.text.split("\n") == [*STORY, SLOGAN]
    assert later.text.split("\n") == STORY
    assert later.content_hash == first.content_hash


def test_an_offices_repeated_closing_words_stay():
    closing = ["请各单位遵照执行，并及时反馈有关情况。", "特此通知。", "河湾市交通运输局"]
    ending = "".join(f"<p>{line}</p>" for line in closing)
    repeated = marks_shared_with_another_story(ending)
    assert len(repeated) == len(closing)
    assert extract_article(chinese(after=ending), repeated=repeated).text.split("\n") == STORY + closing


def test_a_story_whose_every_line_repeats_is_kept():
    first = extract_article(chinese(after=f"<p>{SLOGAN}</p>"))
    assert extract_article(chinese(after=f"<p>{SLOGAN}</p>"), repeated=first.line_marks).text == first.text
