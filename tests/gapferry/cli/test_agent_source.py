from functools import partial

import pytest

from tests.support.sources import SAMPLES, Desk, item, rss, story

PRIVATE = "https://www.google.com/alerts/feeds/0123/4567"


@pytest.fixture
def agent(gapferry, agent_home):
    return partial(gapferry, "agent", "--home", agent_home.path)


@pytest.fixture
def desk(agent_home):
    with Desk(agent_home) as opened:
        yield opened


def test_a_source_is_added_edited_paused_and_removed(agent, web):
    url = web.put("/feed", rss())
    [added] = agent("source", "add", url, "--name", "新闻", "--include", "a，b", "--include", "c", "--json").rows
    assert (added["any_terms"], added["state"]) == (["a", "b", "c"], "new")
    agent("source", "edit", "新闻", "--include", "", "--max-age", "30d", "--types", "文字,图片")
    agent("source", "pause", added["id"])
    agent("gather")
    assert not web.requests
    [row] = agent("source", "list", "--json").rows
    assert (row["any_terms"], row["max_age_days"], row["types"]) == ([], 30, ["text", "pictures"])
    agent("source", "resume", url)
    agent("gather")
    assert "healthy" in agent("source", "show", "新闻").stdout
    agent("source", "remove", "新闻")
    assert "source list" in agent("source", "remove", "新闻", exits=1).stderr


def test_a_trial_shows_leads_and_reasons_and_stores_nothing(agent, desk, web):
    desk.add(web.put("/feed", rss(item(web.url("/1"), "Fees rise"), item(web.url("/2"), "Advert"))), name="News")
    before = desk.database_text()
    result = agent("source", "test", "News", "--exclude", "advert", "--json")
    assert [(row["title"], row["outcome"]) for row in result.rows] == [("Fees rise", "new"), ("Advert", "dropped")]
    assert "Kind: feed" in result.stderr
    assert (list(web.hits), desk.database_text()) == (["/feed"], before)
    assert "404" in agent("source", "test", web.url("/absent"), exits=1).stderr


def test_private_addresses_and_secrets_stay_out_of_listings_and_exports(agent, desk, tmp_path):
    desk.add(PRIVATE)
    desk.add("https://news.example.com/feed", cookies="session=abc123")
    shown = agent("source", "list", "--json").stdout + agent("secret", "list").stdout
    assert "--private" in agent("source", "export", tmp_path / "all.csv").stderr
    shown += (tmp_path / "all.csv").read_text(encoding="utf-8")
    assert "4567" not in shown and "abc123" not in shown
    agent("source", "export", tmp_path / "all.csv", exits=1)
    agent("source", "export", tmp_path / "all.opml", "--private")
    assert PRIVATE in (tmp_path / "all.opml").read_text(encoding="utf-8")


def test_an_import_with_a_bad_row_needs_attention(agent, tmp_path):
    (tmp_path / "list.csv").write_text("url\nhttps://news.example.com/feed\nnonsense\n")
    result = agent("source", "import", tmp_path / "list.csv", "--json", exits=3)
    assert result.rows == [{"added": 1, "already_there": 0, "failed": 1}]
    assert "Row 3" in result.stderr


def test_a_secret_in_use_is_deleted_only_with_consent(agent, desk):
    agent("secret", "set", "mail", input="value\n")
    desk.add("imaps://clerk@mail.example.org", secret="mail", name="Alerts")
    assert "Alerts will fail" in agent("secret", "remove", "mail", exits=1).stderr
    agent("secret", "remove", "mail", "--yes")
    assert agent("secret", "list", "--json").rows == []


def test_inspect_links(gapferry, tmp_path):
    (tmp_path / "feed.xml").write_text(rss(item(story(1), "Fees\u202e rise")), encoding="utf-8")
    [row] = gapferry("inspect", "links", tmp_path / "feed.xml", "--json").rows
    assert (row["url"], row["title"]) == (story(1), "Fees rise")
    assert "not a feed" in gapferry("inspect", "links", SAMPLES / "feeds/not-a-feed.xml", exits=1).stderr
