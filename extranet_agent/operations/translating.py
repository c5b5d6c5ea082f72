"""Translating what has been gathered, beside the gathering and never in its way."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bundle_format.payloads.article import Article
from extranet_agent.gathering.logged import set_translation
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.translation import Translation
from extranet_agent.store import log, tasks, translations
from extranet_agent.store.database import transaction
from extranet_agent.translation.checking import checked
from extranet_agent.translation.service import Service
from shared.disarm.markup import body_text
from shared.errors import GapferryError, HomeError, SettingsError
from shared.messages import Message
from shared.text.gists import news_gist, shortened
from shared.text.normalising import is_chinese

logger = logging.getLogger(__name__)

_TASK = "translate"
_STILL_NEWS = timedelta(days=3)
_HEADLINE_ROOM = 300
_PAUSE_SECONDS, _PAUSE_AFTER_TROUBLE_SECONDS = 2, 120


@dataclass
class Translated:
    articles: int = 0
    refused: int = 0
    """Replies that were not Chinese, or whose figures were not the original's."""


def translate_waiting(agent: Agent, stop: threading.Event | None = None) -> Translated:
    """Articles logged in the last three days. Raises GapferryError, and the next call goes on from there."""
    settings, done, db = agent.home.settings(Translation), Translated(), agent.db
    if not settings.url:
        raise SettingsError(
            Message(
                "Translation is off. Set url under [translation] in settings.toml.",
                "翻译功能未启用。请在 settings.toml 的 [translation] 中设置 url。",
            )
        )
    since = datetime.now(UTC) - _STILL_NEWS
    if translations.next_article(db, since) is None:
        return done
    with agent.home.lock(_TASK, wait_seconds=1), _noting_trouble(agent), Service(agent.home, settings) as service:
        while not (stop and stop.is_set()) and (found := translations.next_article(db, since)):
            sequence, article = found
            title, gist = _translation(agent, service, article, done)
            with transaction(db):
                # Gathering may have revised or retracted it meanwhile.
                now = log.get(db, article.item())
                if title and isinstance(now, Article) and now.current == article.current:
                    set_translation(db, now, title, gist)
                    done.articles += 1
                translations.passed(db, sequence)
    return done


@contextmanager
def _noting_trouble(agent: Agent) -> Iterator[None]:
    """For `agent status`."""
    problem = None
    try:
        yield
    except GapferryError as error:
        problem = error.message
        raise
    finally:
        tasks.start(agent.db, _TASK, agent.clock())
        tasks.finish(agent.db, _TASK, agent.clock(), problem)


def _translation(agent: Agent, service: Service, article: Article, done: Translated) -> tuple[str, str]:
    headline = shortened(article.current.title, _HEADLINE_ROOM)
    if article.translated_title or is_chinese(headline) or headline == article.url:
        return "", ""
    try:
        gist = news_gist(headline, body_text(agent.home.blobs.get(article.current.body).decode()))
    except (OSError, GapferryError):
        gist = ""
    if is_chinese(gist):
        return "", ""
    title = checked(service.translate(headline), headline)
    translated = checked(service.translate(gist), gist) if title and gist else ""
    done.refused += not title or bool(gist and not translated)
    return title, translated


@contextmanager
def translating(agent: Agent, stop: threading.Event | None = None) -> Iterator[None]:
    """Translates in a thread while the block runs, and for `wait_seconds` after it unless `stop` is set."""
    ending, halt = threading.Event(), threading.Event()
    thread = threading.Thread(target=_keep_translating, args=(agent, ending, halt), name="translating", daemon=True)
    thread.start()
    try:
        yield
        ending.set()
        if not (stop and stop.is_set()):
            with suppress(SettingsError):
                thread.join(agent.home.settings(Translation).wait_seconds)
    finally:
        halt.set()
        ending.set()


def _keep_translating(shared: Agent, ending: threading.Event, halt: threading.Event) -> None:
    # The database is opened only if there is a service to ask.
    with shared.for_thread() as agent:
        while not halt.is_set():
            is_last, pause = ending.is_set(), _PAUSE_SECONDS
            try:
                if agent.home.settings(Translation).url:
                    translate_waiting(agent, halt)
            except HomeError:
                pause = _PAUSE_AFTER_TROUBLE_SECONDS
            except GapferryError as error:
                logger.warning("%s", error.message.en)
                pause = _PAUSE_AFTER_TROUBLE_SECONDS
            except Exception:
                logger.exception("translation failed")
                pause = _PAUSE_AFTER_TROUBLE_SECONDS
            if is_last:
                return
            ending.wait(pause)
