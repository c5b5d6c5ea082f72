"""How the office wants its digest: the heading, the sections, and the weight of each source."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum

from intranet_sync.audit.trail import record
from intranet_sync.library.events.ranking import WEIGHTS
from intranet_sync.library.models import Source
from intranet_sync.library.reading.search.query import Query, too_long
from intranet_sync.library.transactions import writing
from intranet_sync.people.models import Office
from shared.errors import InputError
from shared.messages import Message

MOST_SECTIONS = 10
MOST_IN_SECTION = 20


class Holds(StrEnum):
    NOTICES = "notices"
    DEADLINES = "deadlines"
    CHINESE = "chinese"
    FOREIGN = "foreign"
    NEWS = "news"

    @property
    def label(self) -> Message:
        return _HOLDS[self]


_HOLDS = {
    Holds.NOTICES: Message("New notices", "新到的公文"),
    Holds.DEADLINES: Message("Deadlines that are near", "临近的截止日期"),
    Holds.CHINESE: Message("Events reported in Chinese", "有中文报道的事件"),
    Holds.FOREIGN: Message("Events reported in other languages only", "只有外文报道的事件"),
    Holds.NEWS: Message("Events in any language", "任何语种的事件"),
}
_USUAL_SECTIONS = (
    (Message("Notices", "政策通知"), Holds.NOTICES, 3),
    (Message("Due soon", "近期截止"), Holds.DEADLINES, 3),
    (Message("The Chinese press", "新闻要览"), Holds.CHINESE, 5),
    (Message("The foreign press", "外媒报道"), Holds.FOREIGN, 3),
)


@dataclass(frozen=True)
class Heading:
    """An empty title or office stands for the usual one."""

    language: str = "zh"
    title: str = ""
    office: str = ""
    report_to: str = ""
    copy_to: str = ""
    one_page: bool = True

    def say(self, en: str, zh: str) -> str:
        return Message(en, zh).in_language(self.language)

    @property
    def masthead(self) -> str:
        return self.title or self.say("Daily Digest", "每日要情")

    @property
    def signature(self) -> str:
        return self.office or self.say("General Office", "办公室")


@dataclass(frozen=True)
class Section:
    name: str
    holds: str
    most: int
    terms: str = ""
    """A search that its items must match."""
    category: str = ""


def office() -> Office:
    return Office.objects.filter(id=1).first() or Office(id=1)


def heading_of(row: Office) -> Heading:
    return Heading(**row.heading)


def sections_of(row: Office) -> list[Section]:
    return [Section(**one) for one in row.sections] or _usual(heading_of(row).language)


def _usual(language: str) -> list[Section]:
    return [Section(name.in_language(language), holds, most) for name, holds, most in _USUAL_SECTIONS]


def set_up(heading: Heading, sections: Sequence[Section], recipients: Sequence[str], *, actor: str | None) -> None:
    """Raises InputError."""
    names = [section.name for section in sections]
    sound = all(one.name and one.holds in _HOLDS and 1 <= one.most <= MOST_IN_SECTION for one in sections)
    if not sound or len(set(names)) < len(names) or len(names) > MOST_SECTIONS:
        raise InputError(
            Message(
                f"Each section needs a name of its own, and from 1 to {MOST_IN_SECTION} items. Nothing was saved.",
                f"每个栏目须有不重复的名称，条数须在 1 至 {MOST_IN_SECTION} 之间。本次未保存任何内容。",
            )
        )
    for one in sections:
        if ignored := Query.parse(one.terms).ignored:
            advice = Message(f"“{one.name}” has too many terms. Remove some.", f"“{one.name}”的检索词过多，请删减。")
            raise InputError(advice + too_long(ignored))
    # The usual sections are not stored, so that they follow the language.
    own = [] if list(sections) in (_usual("zh"), _usual("en")) else list(map(asdict, sections))
    values = {"heading": asdict(heading), "sections": own, "recipients": "\n".join(recipients)}
    with writing():
        Office.objects.update_or_create(id=1, defaults=values)
        record("digest", "set up", actor=actor, sections=names, recipients=list(recipients))


def weigh_sources(weights: Mapping[Source, int], *, actor: str | None) -> None:
    changed = {source: weight for source, weight in weights.items() if weight in WEIGHTS and weight != source.weight}
    with writing():
        for source, weight in changed.items():
            Source.objects.filter(id=source.id).update(weight=weight)
            record("source", "weighed", actor=actor, source=source.name, weight=weight)
