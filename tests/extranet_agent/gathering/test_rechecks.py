"""What a check finds at an article's address is not always that article."""

import pytest

from extranet_agent.model.rechecks import Wording, revises
from extranet_agent.model.source import Source
from extranet_agent.store import sources
from tests.support.gathering import page, prose
from tests.support.shelf import BRIDGE, ORCHARD

TEXT = prose("Bridge opens", 6)
WORKS = "尊敬的用户：为提供更好的服务，本站今晚起进行升级，期间各项业务暂停办理，由此带来的不便敬请谅解。"
CLUB = "Members enjoy every story that we print, on any device, for less than the price of a weekly coffee."
LINKS = [f'<a href="/{number}.html">{text}</a>' for number, text in enumerate(prose("front", 6))]
JUNK = {
    "works": page("系统维护公告", paragraphs=[WORKS]),
    "teaser": page("Bridge opens", paragraphs=[TEXT[0], CLUB]),
    "longer teaser": page("Bridge opens", paragraphs=[*TEXT[:2], CLUB]),
    "pitch": page("Bridge opens", paragraphs=[CLUB, CLUB.upper()]),
    "refresh": '<html><head><meta http-equiv="refresh" content="0;url=/"></head><body></body></html>',
    "front page": page("The Daily", paragraphs=LINKS),
}


@pytest.fixture
def url(agent, web):
    web.put("/", page("The Daily", paragraphs=prose("front", 6)))
    agent.follow(address := web.put("/a.html", page("Bridge opens", paragraphs=TEXT)))
    agent.gather()
    return address


def test_a_fetch_that_keeps_little_never_takes_the_articles_place(agent, web, url):
    before = agent.article(url)
    for name, junk in JUNK.items():
        web.put("/a.html", junk)
        agent.db.execute("UPDATE leads SET due_at = 0")
        assert agent.gather(hours=2).revised == 0, name
        assert (agent.article(url), agent.urls()) == (before, [url]), name
    web.put("/a.html", page("Bridge opens", paragraphs=[TEXT[0], TEXT[4], "Correction: it opens in May."]))
    assert agent.gather(hours=24).revised == 1
    assert agent.article(url).earlier == (before.current,)


def test_a_page_that_becomes_another_article_leaves_both(agent, web, url):
    before, other = agent.article(url), prose("Canal shuts", 5)
    web.put("/a.html", page("Canal shuts", paragraphs=other))
    assert agent.gather(hours=2).articles == 1
    web.put("/a.html", page("Canal shuts", paragraphs=[*other, "Correction: for a week."]))
    assert agent.gather(hours=6).revised == 1
    assert (agent.article(url), agent.urls()) == (before, [url, f"{url}#2"])
    later = agent.article(f"{url}#2")
    assert (later.current.title, later.findings, len(later.earlier)) == ("Canal shuts", before.findings, 1)


def test_a_short_page_that_stays_is_an_article_unless_it_stands_in_for_many(agent, web, url):
    others = [web.put(f"/{name}.html", page(name)) for name in "bc"]
    agent.follow(url, *others)
    agent.gather()
    web.put("/a.html", page("丰收", paragraphs=ORCHARD.splitlines()[:2]))
    for name in "bc":
        web.put(f"/{name}.html", JUNK["works"])
    agent.gather(hours=200)
    assert agent.urls() == [url, *others]
    agent.gather(hours=25)
    assert agent.urls() == [url, f"{url}#2", *others]


def test_an_opening_with_a_note_that_stays_is_kept_beside_the_article(agent, web, url):
    before = agent.article(url)
    web.put("/a.html", page("Bridge opens", paragraphs=[TEXT[0], "The rest was wrong, and we are sorry."]))
    agent.gather(hours=200)
    assert agent.urls() == [url]
    agent.gather(hours=25)
    assert (agent.article(url), agent.urls()) == (before, [url, f"{url}#2"])
    corrected = agent.article(f"{url}#2")
    web.put("/a.html", page("Bridge opens", paragraphs=[*TEXT, "Update: it was right after all."]))
    agent.db.execute("UPDATE leads SET due_at = 0")
    agent.gather(hours=2)
    assert (agent.article(url).earlier, agent.article(f"{url}#2")) == ((before.current,), corrected)


@pytest.mark.parametrize(
    ("title", "left"),
    [
        ("Bridge opens", [TEXT[0], "Correction: it opens in May."]),
        ("Bridge opens", ["The opening has been postponed, and we will name a new day next week."]),
        ("关于步行桥开放的通知", [TEXT[0], "具体安排另行告知，请各单位留意。"]),
    ],
)
def test_a_short_correction_is_kept_at_once(agent, web, title, left):
    agent.follow(url := web.put("/a.html", page(title, paragraphs=TEXT)))
    agent.gather()
    web.put("/a.html", page(title, paragraphs=left))
    agent.gather(hours=2)
    agent.gather(hours=1)
    assert agent.urls() == [url, f"{url}#2"]


def test_a_paywall_that_stays_on_several_articles_adds_nothing(agent, web, url):
    other = web.put("/b.html", page("Canal shuts", paragraphs=(canal := prose("Canal shuts", 6))))
    agent.follow(url, other)
    agent.gather()
    web.put("/a.html", page("Bridge opens", paragraphs=[TEXT[0], f"{CLUB} 310 words remain."]))
    web.put("/b.html", page("Canal shuts", paragraphs=[canal[0], f"{CLUB} 295 words remain."]))
    agent.gather(hours=200)
    agent.gather(hours=25)
    assert agent.urls() == [url, other]


def test_a_watched_page_is_not_replaced_by_a_notice_of_works(agent, web):
    url = web.put("/notice.html", page("Opening hours"))
    sources.save(agent.db, Source(kind="page", location=url))
    agent.gather()
    before = agent.article(url)
    web.put("/notice.html", JUNK["works"])
    agent.gather()
    assert (agent.article(url), agent.urls()) == (before, [url])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (BRIDGE, BRIDGE.replace("四年", "五年"), True),
        (BRIDGE, "\n".join(BRIDGE.splitlines()[:2]), True),
        (BRIDGE, BRIDGE.splitlines()[0].replace("一小时", "两小时"), True),
        (BRIDGE, BRIDGE.splitlines()[0] + "开通会员，继续阅读", False),
        (BRIDGE, ORCHARD, False),
        (BRIDGE, "", False),
        ("会议定于3月5日上午在市政府三楼召开。", "会议定于3月8日下午在市政府三楼召开。", True),
        ("快讯：记者获悉，本市又一座跨江通道今日启用，详情稍后。", BRIDGE, True),
    ],
)
def test_what_counts_as_a_revision(before, after, expected):
    assert revises(Wording("通车", before), Wording("通车", after)) is expected
