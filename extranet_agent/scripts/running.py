"""One whole run of a script."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from extranet_agent.fetching.access import DIRECT, Access
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.scripts.browsing.browser import Browser
from extranet_agent.scripts.browsing.recording import Recording
from extranet_agent.scripts.checking import find_mistakes
from extranet_agent.scripts.errors import Mistaken, ScriptError, StepFailed
from extranet_agent.scripts.interpreter import Interpreter
from extranet_agent.scripts.language import Step
from extranet_agent.scripts.outputs import Outputs
from extranet_agent.scripts.plugins.context import PageContext, PluginError, call_plugin
from extranet_agent.scripts.plugins.loading import Plugins
from extranet_agent.scripts.scope import Scope
from extranet_agent.scripts.vault import Vault
from extranet_agent.settings.scripts import Scripts
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Report:
    pages: int
    loads: int
    """Documents loaded, replays included."""
    requests: int
    """Sent to the site."""
    problems: tuple[Message, ...]
    notes: tuple[Message, ...]


def output_folder(home: Home, script: Path) -> Path:
    return home.path / "scripts" / "output" / script.stem


@contextmanager
def open_browser(
    home: Home, fetcher: Fetcher, access: Access = DIRECT, *, record: Path | None = None, replay: Path | None = None
) -> Iterator[Browser]:
    limits = home.settings(Scripts)
    offline = replay is not None
    vault = Vault(home, offline=offline)
    with (
        closing(Recording(replay or record, vault, offline=offline, limit_bytes=limits.max_recording_bytes)) as kept,
        Browser(fetcher, access, kept, vault, limits) as browser,
    ):
        yield browser


def checked(script: Step, home: Home, *, need_secrets: bool = True) -> Plugins:
    """The script's plug-ins, loaded. Raises Mistaken."""
    plugins = Plugins(home)
    if mistakes := find_mistakes(script, home, plugins, need_secrets=need_secrets):
        raise Mistaken(mistakes)
    return plugins


def run_script(script: Step, plugins: Plugins, browser: Browser, limits: Scripts, outputs: Outputs) -> Report:
    """Raises GapferryError if the first page does not open. Later failures are the report's problems."""
    memories: dict[str, dict[str, Any]] = defaultdict(dict)

    def run_plugin(interpreter: Interpreter, step: Step, scope: Scope) -> None:
        code = step["code"]
        try:
            call_plugin(plugins.find(code), PageContext(interpreter, step, scope, outputs, browser, memories[code]))
        except GapferryError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, PluginError) else repr(error)
            raise StepFailed(Message(f"The plug-in {code} failed: {cause}", f"插件 {code} 出错：{cause}")) from error

    interpreter = Interpreter(script, browser, limits, run_plugin)
    first = interpreter.start()
    try:
        interpreter.run(first)
    except ScriptError as error:
        interpreter.problems[error.message] = None
    finally:
        outputs.finish()
    problems = tuple(map(browser.vault.masked_message, interpreter.problems))
    return Report(interpreter.pages, browser.loads, browser.exchange.sent, problems, tuple(interpreter.notes))
