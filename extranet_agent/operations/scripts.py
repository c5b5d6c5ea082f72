"""Checking a browser script, and running it by itself."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.lead import Lead
from extranet_agent.model.source import Source, local_zone
from extranet_agent.operations.agent import Agent
from extranet_agent.scripts.errors import Mistake, Mistaken
from extranet_agent.scripts.language import MAX_SCRIPT_BYTES, read_script
from extranet_agent.scripts.outputs import Outputs, Row, write_file
from extranet_agent.scripts.running import Report, checked, open_browser, output_folder, run_script
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.scripts import Scripts
from extranet_agent.store import audit, sources
from shared.files import read_limited


@dataclass(frozen=True)
class ScriptRun:
    report: Report
    rows: int
    leads: int
    written: list[Path]


def mistakes(agent: Agent, file: Path) -> Sequence[Mistake]:
    try:
        checked(read_script(file), agent.home)
    except Mistaken as error:
        return error.mistakes
    return ()


def run(
    agent: Agent,
    file: Path,
    on_row: Callable[[str, Row], None],
    on_lead: Callable[[Lead], None],
    on_log: Callable[[str], None],
    *,
    output: Path | None = None,
    record: Path | None = None,
    replay: Path | None = None,
) -> ScriptRun:
    """Its leads are told, not gathered. Raises GapferryError for a mistake, or if the first page does not open."""
    home, script = agent.home, read_script(file)
    plugins, limits = checked(script, home, need_secrets=not replay), home.settings(Scripts)
    outputs = Outputs(output or output_folder(home, file), limits.max_rows, local_zone(), on_row, on_lead, on_log)
    with (
        Fetcher(home.settings(Fetching)) as fetcher,
        open_browser(home, fetcher, record=record, replay=replay) as browser,
    ):
        report = run_script(script, plugins, browser, limits, outputs)
    return ScriptRun(report, outputs.rows, outputs.leads, list(outputs.written))


def script_sources(agent: Agent) -> list[Source]:
    return [source for source in sources.all_sources(agent.db) if source.kind == "script"]


def save(agent: Agent, file: Path, data: bytes, *, keep_copy: bool) -> None:
    """With `keep_copy`, what the file held stays as FILE.bak. A source that it mends is polled at once."""
    if keep_copy:
        write_file(file.with_name(file.name + ".bak"), read_limited(file, MAX_SCRIPT_BYTES))
    audit.record(agent.db, "script-save", "done", path=str(file), sha256=hashlib.sha256(data).hexdigest())
    write_file(file, data)
    for source in script_sources(agent):
        if Path(source.location).resolve() == file.resolve():
            sources.retry_soon(agent.db, source.id)
