"""The site's grades and its ceiling, and the grade that each person usually gives."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from intranet_sync.audit import trail
from intranet_sync.outbound.models import Preference
from intranet_sync.settings.outbound import Outbound
from shared.errors import InputError, SettingsError
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Grade:
    name: str
    label: Message
    may_leave: bool


def grades_of(settings: Outbound) -> list[Grade]:
    """Lowest first. Raises SettingsError when the ceiling is not exactly one of them."""
    pairs = [[part.strip() for part in entry.split("/")] for entry in settings.grades]
    ceiling = settings.ceiling.strip().casefold() or pairs[0][0].casefold()
    places = [place for place, pair in enumerate(pairs) if ceiling in map(str.casefold, (*pair, "/".join(pair)))]
    if len(places) != 1 or len({pair[0] for pair in pairs}) < len(pairs):
        raise SettingsError(
            Message(
                "Under [outbound] in settings.toml, the grades must differ and the ceiling must be one of them. "
                "Nothing leaves until that is put right.",
                "settings.toml 的 [outbound] 中，各密级不得重名，且 ceiling 必须是其中之一。改正之前不会外发任何内容。",
            )
        )
    return [Grade(pair[0], Message(pair[0], pair[-1]), place <= places[0]) for place, pair in enumerate(pairs)]


def grade_named(name: str, settings: Outbound) -> Grade:
    """One that is blank, or no longer in the settings, may not leave."""
    unknown = Grade(name, Message(name, name) if name else Message("ungraded", "未定密"), may_leave=False)
    return next((grade for grade in grades_of(settings) if grade.name == name), unknown)


def chosen_grade(home: Home, name: str) -> str:
    """A grade's name, or none. Raises InputError for any other."""
    if name and name not in (grade.name for grade in grades_of(home.settings(Outbound))):
        raise InputError(Message("That grade no longer exists. Choose again.", "该密级已不存在。请重新选择。"))
    return name


def default_grade(user: User) -> str:
    return Preference.objects.filter(user=user).values_list("grade", flat=True).first() or ""


@transaction.atomic
def set_default_grade(home: Home, user: User, name: str) -> None:
    Preference.objects.update_or_create(user=user, defaults={"grade": chosen_grade(home, name)})
    trail.record("default-grade", "done", actor=user.username, grade=name)
