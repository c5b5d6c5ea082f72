"""An administrator's decisions about quarantined files."""

from bundle_format.payloads.article import Article
from extranet_agent.gathering import logged
from extranet_agent.operations.agent import Agent
from extranet_agent.store import leads, log, quarantine, stories
from extranet_agent.store.database import transaction
from extranet_agent.store.quarantine import QuarantinedFile
from shared.disarm.markup import body_text
from shared.duplicates.storage import Document
from shared.errors import InputError
from shared.messages import Message


def listing(agent: Agent) -> list[tuple[QuarantinedFile, str]]:
    """Each held file, with its article's address."""
    return [(entry, lead.url) for entry in quarantine.held(agent.db) if (lead := leads.get(agent.db, entry.item))]


def held_as(agent: Agent, number: int) -> QuarantinedFile:
    """What to show before `release` or `delete`. Raises InputError."""
    entry = quarantine.get(agent.db, number) if 0 < number < 1 << 63 else None
    if entry is None or entry.state != "held":
        raise InputError(
            Message(
                f"Nothing is in quarantine as number {number}. See `gapferry agent quarantine list`.",
                f"隔离区中没有编号为 {number} 的内容。请查看 `gapferry agent quarantine list`。",
            )
        )
    return entry


def release(agent: Agent, number: int) -> None:
    """Let the original cross with its article. The portal still checks it by itself. Raises GapferryError."""
    with transaction(agent.db):
        entry = held_as(agent, number)
        original = agent.home.blobs.get(entry.blob)
        article = log.get(agent.db, entry.item)
        newest = quarantine.is_newest(agent.db, entry)
        if not (newest and isinstance(article, Article) and logged.restore_original(agent.db, article, entry)):
            raise InputError(
                Message(
                    "Its article has since been revised, retracted or pruned, so it can only be deleted.",
                    "其所属文章已被修订、撤回或清理，因此只能将其删除。",
                )
            )
        if entry.part == "body":
            document = Document(entry.item, article.current.title, body_text(original.decode()))
            stories.open_finder(agent.home, agent.db).place([document])
        quarantine.decide(agent.db, entry, "released")


def delete(agent: Agent, number: int) -> None:
    """Destroy the original. The article keeps the reason. Raises InputError."""
    with transaction(agent.db):
        entry = held_as(agent, number)
        quarantine.decide(agent.db, entry, "deleted")
        if not quarantine.is_needed(agent.db, entry.blob):
            agent.home.blobs.delete(entry.blob)
