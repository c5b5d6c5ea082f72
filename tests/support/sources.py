"""Mails, feeds, and an operator's desk from which sources are added and polled."""

from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.lead import joined
from extranet_agent.operations.agent import Agent
from extranet_agent.polling.context import Context
from extranet_agent.polling.pollers import poll
from extranet_agent.settings.fetching import Fetching
from extranet_agent.sources import registry
from extranet_agent.store import sources as stored

SAMPLES = Path(__file__).parent.parent / "samples" / "inputs"


def mail(body, *, sender="news@letters.example.org", subject="Today", html=False, headers=None):
    message = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, **(headers or {})}.items():
        message[name] = value
    message.set_content(body, subtype="html" if html else "plain")
    return message.as_bytes()


def story(number):
    return f"https://news.example.com/story/{number}"


def story_mail(number, **options):
    return mail(f"Story {number}\n{story(number)}\n", **options)


def item(link, title="A headline", extra=""):
    return f"<item><title>{title}</title><link>{link}</link>{extra}</item>"


def rss(*items, title="Example News", encoding="utf-8"):
    head = f'<?xml version="1.0" encoding="{encoding}"?>'
    return f'{head}<rss version="2.0"><channel><title>{title}</title>{"".join(items)}</channel></rss>'


def urls(found):
    return [lead.url for lead in found.leads]


class Desk(Agent):
    """Polls as the agent does, keeping each cursor, but never fetches a lead."""

    def add(self, location, **fields):
        return registry.add(self.db, self.home, {"location": str(location), **fields})

    def edit(self, source, **changes):
        return registry.edit(self.db, self.home, self.get(source), changes)

    def get(self, source):
        return stored.get(self.db, source.id)

    def poll(self, source, now=None):
        batches = []
        with Fetcher(self.home.settings(Fetching)) as fetcher:
            context = Context(self.home, fetcher, stored.cursor(self.db, source.id), now or datetime.now(UTC))
            for batch in poll(self.get(source), context):
                stored.save_cursor(self.db, source.id, batch.cursor)
                batches.append(batch)
        return joined(batches, None)

    def database_text(self):
        return "\n".join(self.db.iterdump())
