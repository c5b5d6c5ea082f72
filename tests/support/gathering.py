"""An agent in this process with a clock that a test can move, and invented pages for it to gather."""

import random
from datetime import UTC, datetime, timedelta
from html import escape

from bundle_format.payloads.article import article_item
from extranet_agent.gathering.run import gather
from extranet_agent.model.source import Source
from extranet_agent.operations import agent as operations
from extranet_agent.store import leads, log, sources
from shared.disarm.markup import body_text

_NOUNS = """
    harbour council budget river school bridge market orchard railway clinic library festival harvest tunnel museum
    factory airport garden stadium reservoir ferry bakery workshop quarry vineyard theatre canal pasture lighthouse
"""
_WORDS = _NOUNS.split()


def prose(seed, count=4):
    """Paragraphs that no other seed gives."""
    choose = random.Random(seed).choice
    return [
        " ".join(
            f"The {choose(_WORDS)} and the {choose(_WORDS)} were discussed, with the {choose(_WORDS)} {choose(_WORDS)}."
            for _ in range(4)
        )
        for _ in range(count)
    ]


def page(title, *, paragraphs=None, inside="", after="", head=""):
    first, *rest = (f"<p>{text}</p>" for text in paragraphs or prose(title))
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav><a href='/'>Home</a></nav>"
        f"<article><h1>{title}</h1><div class='content'>{first}{inside}{''.join(rest)}</div>{after}</article>"
        "</body></html>"
    )


def feed(*urls):
    items = "".join(
        f"<item><title>Lead {number}</title><link>{escape(url)}</link>"
        f"<description>Snippet {number}</description></item>"
        for number, url in enumerate(urls)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


class Agent(operations.Agent):
    def __init__(self, home, web):
        self.web, self.ahead, self.mounted = web, timedelta(), []
        super().__init__(home, clock=self.now, find_sticks=lambda: self.mounted)

    def now(self):
        return datetime.now(UTC) + self.ahead

    def follow(self, *urls, name="news", **options):
        """Add a feed that lists these, or change the one of this name."""
        location = self.web.put(f"/{name}.xml", feed(*urls), "application/rss+xml")
        sources.save(self.db, Source(id=name, name=name, kind="feed", location=location, **options))

    def gather(self, **later):
        self.ahead += timedelta(**later)
        return gather(self.home, self.db, clock=self.now)

    def article(self, url):
        return log.get(self.db, article_item(url))

    def lead(self, url):
        return leads.get(self.db, article_item(url))

    def text(self, url):
        return body_text(self.home.blobs.get(self.article(url).current.body).decode())

    def urls(self):
        return sorted(article.url for article in log.articles(self.db))
