"""What was learned from the pages of list sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from extranet_agent.extraction.templates.stored import load_template, notation
from extranet_agent.extraction.templates.table import fields_csv, write_result
from extranet_agent.operations.agent import Agent
from extranet_agent.sources import registry
from extranet_agent.store import log, sources, tasks, templates
from shared.errors import InputError
from shared.messages import Message


@dataclass(frozen=True)
class ShownTemplate:
    source: str
    name: str
    version: int
    host: str
    learned: date
    pages: int
    fields: list[str]


def listing(agent: Agent) -> list[ShownTemplate]:
    shown = []
    for source in sources.all_sources(agent.db):
        for stored in templates.of_source(agent.db, source.id):
            template, day = load_template(stored.text), stored.learned_at.astimezone().date()
            names = [column.name for column in template.columns]
            shown.append(ShownTemplate(source.id, source.name, stored.version, stored.host, day, template.pages, names))
    return shown


def outline(agent: Agent, reference: str, version: int | None = None, save_to: Path | None = None) -> str:
    """Of the source's newest template, unless a version is given. Raises InputError."""
    for stored in templates.of_source(agent.db, registry.find(agent.db, reference).id):
        if version in (None, stored.version):
            if save_to:
                write_result(save_to, stored.text.encode())
            return "\n".join(notation(load_template(stored.text).root))
    raise InputError(
        Message(
            "There is no such template. A list source gets one from three pages of one design; "
            "see `gapferry agent template list`.",
            "没有该模板。列表信息源采集到三个版式相同的页面后才会有模板；请用 `gapferry agent template list` 查看。",
        )
    )


def forget(agent: Agent, reference: str) -> None:
    """Raises HomeError during a gathering."""
    with agent.home.lock(tasks.GATHER, wait_seconds=1):
        templates.forget(agent.db, registry.find(agent.db, reference).id)


def export_fields(agent: Agent, reference: str, path: Path, headings: Sequence[str]) -> int:
    """A CSV row for each of the source's articles; `headings` are for its title and address. Returns how many."""
    source = registry.find(agent.db, reference)
    rows = [
        ((article.current.title, article.url), article.fields)
        for article in log.articles(agent.db)
        if any(finding.source_id == source.id for finding in article.findings)
    ]
    write_result(path, fields_csv(headings, rows))
    return len(rows)
