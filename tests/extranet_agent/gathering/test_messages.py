"""The title that a lead promised tells a short notice from a message of the site's."""

import pytest

from extranet_agent.model.source import Source
from extranet_agent.store import sources


@pytest.mark.parametrize(
    ("promised", "heading", "words", "is_kept"),
    [
        ("温馨提示", "温馨提示", "本周六图书馆闭馆一天，请读者相互转告。", True),
        ("Neue Brücke über den Fluss eröffnet", "", "Dieser Beitrag wurde entfernt.", False),
    ],
)
def test_a_few_words_are_kept_if_they_are_what_was_promised(agent, web, promised, heading, words, is_kept):
    url = web.put("/a.html", f"<html><title>{heading}</title><body><h1>{heading}</h1><p>{words}</p></body></html>")
    feed = f'<rss version="2.0"><channel><item><title>{promised}</title><link>{url}</link></item></channel></rss>'
    sources.save(agent.db, Source(kind="feed", location=web.put("/feed.xml", feed, "application/rss+xml")))
    agent.gather()
    article = agent.article(url)
    assert bool(article and not article.snippet_only) == is_kept
