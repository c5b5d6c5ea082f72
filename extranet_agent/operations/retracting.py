"""Taking an article back from every portal, for good."""

from bundle_format.payloads.article import Article, Retraction, article_item
from extranet_agent.model.stored_lead import LeadState
from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit, leads, log
from extranet_agent.store.database import transaction
from shared.errors import InputError
from shared.messages import Message
from shared.urls import canonical, is_web_url


def logged_url(agent: Agent, typed: str) -> str:
    """The address that an article is logged under, given that or where it redirected. Raises InputError."""
    typed = typed.strip()
    spellings = [typed, canonical(typed)] if is_web_url(typed) else [typed]
    for url in spellings:
        if log.knows(agent.db, article_item(url)):
            return url
    for article in log.articles(agent.db):
        if article.final_url and article.final_url in spellings:
            return article.url
    raise InputError(
        Message(
            f"This agent has gathered no article at {typed}. Copy the original address from its page on the portal.",
            f"本采集端没有采集过 {typed}。请从门户的文章页面复制其原始网址。",
        )
    )


def retract(agent: Agent, url: str, reason: str = "") -> bool:
    """`url` is what `logged_url` gave. False when it was retracted before."""
    retraction = Retraction(url=url, reason=reason)
    with transaction(agent.db):
        if changed := log.put(agent.db, retraction):
            audit.record(agent.db, "retract", "logged", item=retraction.item(), url=url, reason=reason)
    return changed


def newest(agent: Agent, limit: int) -> list[Article]:
    found = (log.get(agent.db, lead.item) for lead in leads.newest(agent.db, [LeadState.GATHERED], limit))
    return [article for article in found if isinstance(article, Article)]
