"""What the editor's page can ask for. The page holds the script, and sends it along."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC
from typing import Any

from pydantic import TypeAdapter

from extranet_agent import secrets
from extranet_agent.console.editor.drafting import draft_variables
from extranet_agent.console.editor.locating import xpath_for
from extranet_agent.console.editor.pictures import fetch_picture, pictures_in
from extranet_agent.console.editor.walking import Walker
from extranet_agent.console.editor.words import WORDS
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.lead import Lead
from extranet_agent.model.source import local_zone
from extranet_agent.polling.locating import web_address
from extranet_agent.scripts.browsing.browser import Browser
from extranet_agent.scripts.browsing.exchange import asset_key
from extranet_agent.scripts.checking import GRAMMAR, find_mistakes
from extranet_agent.scripts.errors import LimitReached, ScriptError
from extranet_agent.scripts.language import EVENT_TYPES, Step, parse, write
from extranet_agent.scripts.outputs import Outputs
from extranet_agent.scripts.plugins.builtin import BUILTIN
from extranet_agent.scripts.plugins.loading import Plugins
from extranet_agent.scripts.running import checked, open_browser, run_script
from extranet_agent.scripts.snapshot import Document, Snapshot
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.scripts import Scripts
from shared.home import Home
from shared.messages import Message, operator_language
from shared.text.dates import parse_date
from shared.text.decoding import decode_served

_TRIAL_PAGES = 30
_SAMPLES = 5
_DATE_CHARACTERS = 24
_BODY_CHARACTERS = 120
_SENDS_NOTHING = Message(
    "The script sends nothing to the portal, so it was not saved as a source. "
    "Click two titles and choose Make a variable or Open each, then try again.",
    "该脚本没有任何内容可送往门户，因此未保存为信息源。请点选两个标题，再点“设为变量”或“逐个打开”，然后重试。",
)
_STEP = TypeAdapter(Step)

Json = Mapping[str, Any]


@contextmanager
def open_workbench(home: Home) -> Iterator["Workbench"]:
    with Fetcher(home.settings(Fetching)) as fetcher, open_browser(home, fetcher) as browser:
        yield Workbench(home, browser, fetcher)


def new_script(url: str) -> Step:
    start = Step("INIT", {"url": web_address(url) or "", "page": "Page1"})
    return Step("BODED", {}, (start, Step("PAGE", {"name": "Page1"})))


class Workbench:
    def __init__(self, home: Home, browser: Browser, fetcher: Fetcher) -> None:
        self._home = home
        self._browser = browser
        self._fetcher = fetcher
        self._limits = home.settings(Scripts)
        self._walker = Walker(browser, self._limits)
        self._shown = Snapshot([])

    def stop(self) -> None:
        self._fetcher.stop.set()

    def vocabulary(self) -> Json:
        return {
            "language": operator_language(),
            "words": WORDS,
            "attributes": {tag: needed + optional for tag, (needed, optional, _) in GRAMMAR.items()},
            "choices": {"type": EVENT_TYPES, "secret": secrets.names(self._home), "code": list(BUILTIN)},
        }

    def check(self, asked: Json) -> Json:
        """The page numbers its steps in place of lines."""
        mistakes = find_mistakes(_STEP.validate_python(asked["script"]), self._home, Plugins(self._home))
        return {"mistakes": [{"step": mistake.line, "cause": mistake.cause} for mistake in mistakes]}

    def view(self, asked: Json) -> Json:
        self._shown, problem = self._walker.walk(_STEP.validate_python(asked["script"]), asked["page"])
        documents = [
            {"url": each.url, "name": each.name, "entries": each.entries, "styles": self._styles(each)}
            | {"pictures": pictures_in(each)}
            for each in self._shown.documents
        ]
        return {"documents": documents, "problem": problem}

    def _styles(self, document: Document) -> dict[int, str]:
        """The text of each linked style sheet, since the editor's copy of the page may load nothing."""
        recording = self._browser.exchange.recording
        return {
            link.node.index: decode_served(recording.reply(place).body)[1]
            for link in document.select("//link[contains(@rel, 'stylesheet')]")
            if link.node and (place := recording.find(asset_key(link.link)))
        }

    def picture(self, asked: Json) -> Json:
        """Only one that the page on show names."""
        is_shown = any(asked["url"] in pictures_in(each).values() for each in self._shown.documents)
        return {"data": fetch_picture(self._fetcher, asked["url"], self._shown.url) if is_shown else ""}

    def pick(self, asked: Json) -> Json:
        return {"xpath": xpath_for(self._shown.documents[asked["frame"]], asked["indexes"])}

    def match(self, asked: Json) -> Json:
        document = self._shown.documents[asked["frame"]]
        found = document.select(asked["xpath"])
        first = found[0].node if found else None
        return {
            "count": len(found),
            "indexes": [each.node.index for each in found if each.node],
            "samples": [each.text[:80] for each in found[:_SAMPLES]],
            "dates": all(len(each.text) < _DATE_CHARACTERS and parse_date(each.text, UTC) for each in found[:_SAMPLES]),
            "prose": all(each.node and each.node.element.tag == "p" for each in found)
            or (len(found) == 1 and len(found[0].text) >= _BODY_CHARACTERS),
            "options": [each.text for each in document.select("self::select//option", first.index)] if first else [],
        }

    def draft(self, asked: Json) -> Json:
        return {"variables": draft_variables(self._shown.documents[asked["frame"]])}

    def run(self, asked: Json) -> Json:
        """A trial, which stores nothing. What the editor has fetched or sent already is not asked of the site again."""
        script, rows = script_in(asked), list[Json]()
        limits = self._trial_limits()
        outputs = Outputs(
            None, limits.max_rows, local_zone(), lambda table, row: rows.append({"table": table, "values": row})
        )
        report = run_script(script, checked(script, self._home), self._browser, limits, outputs)
        if report.pages >= _TRIAL_PAGES:
            stopped = Message(f"A trial stops after {_TRIAL_PAGES} pages.", f"试运行最多打开 {_TRIAL_PAGES} 个页面。")
            report = replace(
                report,
                problems=tuple(each for each in report.problems if each != LimitReached("max_pages").message),
                notes=(*report.notes, stopped),
            )
        return {"rows": rows, "pages": report.pages, "leads": outputs.leads, "remarks": report.problems + report.notes}

    def require_sound(self, script: Step) -> None:
        """Raises Mistaken."""
        checked(script, self._home)

    def require_articles(self, script: Step) -> None:
        """Runs it up to its first lead. Raises GapferryError if there is none."""

        def enough(lead: Lead) -> None:
            raise LimitReached("max_rows")

        outputs = Outputs(None, self._limits.max_rows, local_zone(), on_lead=enough)
        report = run_script(script, checked(script, self._home), self._browser, self._trial_limits(), outputs)
        if not outputs.leads:
            raise ScriptError(sum(report.problems[:_SAMPLES], _SENDS_NOTHING))

    def _trial_limits(self) -> Scripts:
        return self._limits.model_copy(update={"max_pages": min(_TRIAL_PAGES, self._limits.max_pages)})


def script_in(asked: Json) -> Step:
    """As it would be read back from its file, with true line numbers."""
    return parse(write(_STEP.validate_python(asked["script"])))
