"""Every command of `gapferry agent`, in the order that --help shows."""

from gapferry.cli.agent import (
    audit,
    backup,
    console,
    doctor,
    ferry,
    filter,
    gather,
    lead,
    metrics,
    quarantine,
    reindex,
    returns,
    run,
    script,
    secret,
    source,
    source_files,
    source_providers,
    source_trial,
    status,
    stick,
    template,
    translate,
    worker,
)
from gapferry.cli.wording import group

_source = group("source", "What the agent polls.", "管理采集端的信息源。")
for _part in (source.app, source_files.app, source_trial.app, source_providers.app):
    _source.add_typer(_part)

COMMANDS = [
    *(audit.app, backup.app, console.app, doctor.app, ferry.app, filter.app, gather.app, lead.app, metrics.app),
    quarantine.app,
    *(reindex.app, returns.app, returns.request, run.app, script.app, secret.app, _source, status.app, stick.app),
    *(template.app, translate.app, worker.app),
]
