"""Importing and exporting lists of sources."""

from dataclasses import dataclass
from pathlib import Path

from extranet_agent.model.errors import AlreadyAdded, SourceError
from extranet_agent.model.options import parse_options
from extranet_agent.model.privacy import is_private
from extranet_agent.model.source import Source
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.sources import fit_to_show
from extranet_agent.polling.advice import advice
from extranet_agent.sources import registry
from extranet_agent.sources.import_export import as_csv, as_opml, fits_opml, read_list
from extranet_agent.store import audit, sources
from extranet_agent.store.database import transaction
from shared.errors import GapferryError
from shared.files import write_atomic
from shared.messages import Message


@dataclass(frozen=True)
class SourcesImported:
    added: list[Source]
    already_there: int
    notes: list[Message]
    problems: list[Message]
    advice: list[Message]


@dataclass(frozen=True)
class SourcesExported:
    written: int
    unfit: int
    """Left out, since OPML holds only web addresses."""
    private: int
    """Left out, since the address acts as a password."""


def import_file(agent: Agent, path: Path) -> SourcesImported:
    """Adds what is new and changes nothing else. One bad row stops no other. Raises GapferryError for a bad file."""
    listed, added, known = read_list(path), [], 0
    for start in range(0, len(listed.rows), registry.SOURCES_A_COMMIT):
        with transaction(agent.db):
            for row in listed.rows[start : start + registry.SOURCES_A_COMMIT]:
                try:
                    if row.flaw:
                        raise SourceError(row.flaw)
                    added.append(registry.add(agent.db, agent.home, parse_options(row.given), folder=path.parent))
                except AlreadyAdded:
                    known += 1
                except GapferryError as error:
                    listed.problems.append(row.place + error.message)
    warnings = dict.fromkeys(filter(None, (advice(source, agent.home) for source in added)))
    return SourcesImported([*map(fit_to_show, added)], known, listed.notes, listed.problems, list(warnings))


def export_file(agent: Agent, path: Path, *, private: bool = False) -> SourcesExported:
    """As CSV if the name ends so, else as OPML."""
    is_csv = path.suffix.lower() == ".csv"
    # A request's source belongs to the portal, and would come back as a second, unconfined one.
    own = [source for source in sources.all_sources(agent.db) if not source.request]
    fitting = [source for source in own if is_csv or fits_opml(source)]
    written = [source for source in fitting if private or not is_private(source.location)]
    write_atomic(path, as_csv(written) if is_csv else as_opml(written), private=private)
    audit.record(agent.db, "source-export", "done", sources=len(written), private=private)
    return SourcesExported(len(written), len(own) - len(fitting), len(fitting) - len(written))
