"""Writes the manual's command and settings references from the program itself: `make reference`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit
import typer

from extranet_agent.settings.sections import SECTIONS as AGENT_SECTIONS
from intranet_sync.settings.sections import SECTIONS as PORTAL_SECTIONS

_COMMANDS = """# Commands

Written by `make reference` from the program's own help. `GAPFERRY_LANG=zh` (or a Chinese system) gives messages
and help in Chinese.

- `--home DIR` chooses the data folder of any `agent` or `portal` command. Without it, `GAPFERRY_AGENT_HOME` or
  `GAPFERRY_PORTAL_HOME` does, else the platform's data folder (`~/.local/share/gapferry/agent` on Linux).
- `--json` prints JSON Lines on standard output. Progress and messages go to standard error.
- Exit status: 0 done; 1 refused or failed; 2 wrong usage; 3 done, but something needs attention.
- `GAPFERRY_DEBUG=1` adds the traceback to an error.
"""
_SETTINGS = """# Settings

Written by `make reference` from the program's own definitions. Each side reads `settings.toml` in its home. Every
setting is optional, and a misspelt or wrong one stops the command with its name. The file may be saved as UTF-8,
UTF-16 or GBK. Restart `agent run` or `portal serve` after a change.

```toml
format = 1

[disarming]
clamd = "/run/clamav/clamd.ctl"
```
"""


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def _command(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, child in sorted(command.commands.items()):
            if not child.hidden:
                yield from _command(f"{name} {word}", child)
        return
    usage, rows = [name], []
    for parameter in command.params:
        is_argument = parameter.param_type_name == "argument"
        label = (parameter.metavar or parameter.name.upper()) if is_argument else max(parameter.opts, key=len)
        if is_argument:
            usage.append(label if parameter.required else f"[{label}]")
        if label in ("--json", "--yes"):
            usage.append(f"[{label}]")
        elif label != "--home" and parameter.help and not parameter.hidden:
            default = "" if parameter.default in (None, False, "", ()) else f" Default: `{parameter.default}`."
            if not is_argument and not parameter.is_flag:
                label += f" {parameter.display_type(typer.Context(command))}"
            rows.append(f"- `{label}`: {' '.join(parameter.help.split())}{default}")
    yield "\n\n".join(filter(None, [f"### `{' '.join(usage)}`", command.help, "\n".join(rows)])) + "\n"


def commands_page() -> str:
    from gapferry.cli.main import GROUPS, build

    entries = list(_command("gapferry", typer.main.get_command(build(list(GROUPS)))))
    agent, portal = (f"### `gapferry {side} " for side in ("agent", "portal"))
    twins = {
        entry: twin for entry in entries if entry.startswith(agent) if (twin := entry.replace(agent, portal)) in entries
    }
    alone = [entry for entry in entries if entry not in twins and entry not in twins.values()]
    parts = {
        "Agent": [entry for entry in alone if entry.startswith(agent)],
        "Portal": [entry for entry in alone if entry.startswith(portal)],
        "Both sides": [entry.replace(agent, "### `gapferry agent|portal ") for entry in twins],
        "With no home": [entry for entry in alone if not entry.startswith((agent, portal))],
    }
    return "\n".join([_COMMANDS, *(text for title, part in parts.items() for text in (f"## {title}\n", *part))])


def _toml(value: Any) -> str:
    holder = tomlkit.inline_table()
    holder["value"] = value
    return holder.as_string().removeprefix("{value = ").removesuffix("}")


def settings_page() -> str:
    agent, portal = ({model.section: model for model in side} for side in (AGENT_SECTIONS, PORTAL_SECTIONS))
    both = {name: model for name, model in agent.items() if portal.get(name) is model}
    lines = [_SETTINGS]
    for title, sections in (("Agent", agent), ("Portal", portal), ("Both sides", both)):
        lines.append(f"## {title}\n")
        for name, model in sections.items():
            if sections is both or name not in both:
                lines += [f"### `[{name}]`\n", "| setting | default | meaning |", "|---|---|---|"]
                for key, value in model().model_dump(mode="json").items():
                    default = "not set" if value is None else f"`{_cell(_toml(value))}`"
                    lines.append(f"| `{key}` | {default} | {_cell(model.model_fields[key].description)} |")
                lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    os.environ["GAPFERRY_LANG"] = "en"
    for file, page in (("commands.md", commands_page), ("settings.md", settings_page)):
        Path(sys.argv[1], file).write_text(page(), encoding="utf-8")
