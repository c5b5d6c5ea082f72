"""The `script` kind of source."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from extranet_agent.model.lead import Batch, Lead
from extranet_agent.model.source import Source, zone_of
from extranet_agent.pages import sessions
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.context import Context
from extranet_agent.scripts.language import read_script
from extranet_agent.scripts.outputs import Outputs
from extranet_agent.scripts.running import checked, open_browser, output_folder, run_script
from extranet_agent.settings.scripts import Scripts
from shared.errors import GapferryError
from shared.messages import Message

_BATCH_LEADS = 20
_NOTHING = Message(
    "The script found nothing. The site may have changed: open it with `gapferry agent script edit`.",
    "脚本没有找到任何内容。网站可能已改版，请用 `gapferry agent script edit` 打开检查。",
)
_ROWS_ONLY = Message(
    "The script saves rows, but sends nothing to the portal. Add EmitLeads or EmitArticle if it should.",
    "脚本保存了数据行，但没有向门户发送内容。如有需要，请加上 EmitLeads 或 EmitArticle。",
)


def poll(source: Source, context: Context) -> Iterator[Batch]:
    home, path = context.home, Path(source.location)
    script, limits = read_script(path), home.settings(Scripts)
    plugins = checked(script, home)
    access = access_for(source.changed(site=source.site or script.all("INIT")[0]["url"]), home)
    # Leads may carry whole pages and files, so they wait on disk until the browser is closed.
    with tempfile.TemporaryFile(dir=home.path) as waiting:

        def hold(lead: Lead) -> None:
            pickle.dump(lead, waiting)
            if lead.session and not context.trial and lead.session != sessions.kept(home, source.id):
                sessions.keep(home, source.id, lead.session)

        folder = None if context.trial else output_folder(home, path)
        outputs = Outputs(folder, limits.max_rows, zone_of(source, home), on_lead=hold)
        try:
            with open_browser(home, context.fetcher, access) as browser:
                report = run_script(script, plugins, browser, limits, outputs)
        except GapferryError:
            # A site may give a thing only once, so what a run found before it was cut short is kept.
            yield from _batches(waiting, outputs.leads)
            raise
        yield from _batches(waiting, outputs.leads)
    notes = (_ROWS_ONLY,) if outputs.rows and not outputs.leads else ()
    problems = () if outputs.rows or outputs.leads or outputs.written else (_NOTHING,)
    yield Batch(notes=report.notes + notes, problems=report.problems + problems)


def _batches(waiting: IO[bytes], leads: int) -> Iterator[Batch]:
    waiting.seek(0)
    for done in range(0, leads, _BATCH_LEADS):
        yield Batch(tuple(pickle.load(waiting) for _ in range(min(_BATCH_LEADS, leads - done))))
