"""The subscription form's fields, read and filled."""

import unicodedata
from datetime import date

from django.http import HttpRequest, QueryDict
from django.utils import timezone

from bundle_format.payloads.request import MOST_AGE_DAYS, MOST_SOURCES, Wish
from intranet_sync.library.models import Kind
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound import input
from intranet_sync.outbound.describing import TYPE_LABELS
from intranet_sync.outbound.models import Submission
from intranet_sync.outbound.submissions import Draft
from intranet_sync.web.forms import posted, whole_number
from intranet_sync.web.views.outbound.common import posted_agent, posted_grade
from shared.errors import InputError
from shared.messages import Message

INTERVALS = {
    "": Message("As usual", "默认计划"),
    "1": Message("Every hour", "每小时"),
    "6": Message("Every 6 hours", "每 6 小时"),
    "24": Message("Every day", "每天"),
    "168": Message("Every week", "每周"),
}
_TERM_BOXES = ("all_terms", "any_terms", "none_terms")
_LONGEST_BOX = 25_000
_LONGEST_NAME = 100
_LAST_YEAR = 2199


def read_form(request: HttpRequest) -> Draft:
    """Raises GapferryError."""
    form, agent = request.POST, posted_agent(request)
    numbers = [whole_number(number) or 0 for number in form.getlist("sources")]
    if len(numbers) > MOST_SOURCES:
        raise InputError(Message(f"Choose up to {MOST_SOURCES} sources.", f"最多选择 {MOST_SOURCES} 个信息源。"))
    sources = list(Viewer.of(request.user).sources().filter(id__in=numbers).order_by("id"))
    terms = Wish.model_validate(
        {name: input.terms_in(posted(request, name, _LONGEST_BOX)) for name in _TERM_BOXES}
        | {"phrases": input.phrases_in(posted(request, "phrases", _LONGEST_BOX))}
    )
    addresses = input.addresses_in(posted(request, "addresses", _LONGEST_BOX))
    if not (terms.has_wanted_terms or addresses or sources):
        raise InputError(
            Message("Give a term to look for, an address or a source.", "请至少填写一个检索词、网址或信息源。")
        )
    hours, ends = input.hours_in(posted(request, "at_hours")), _last_day(posted(request, "ends"))
    every = posted(request, "every_hours")
    once = bool(addresses) and "once" in form
    wish = Wish.model_validate(
        dict(terms)
        | {
            "search": terms.has_wanted_terms and "search" in form and not once,
            "alert": terms.has_wanted_terms and "alert" in form and not once,
            "addresses": addresses,
            "once": once,
            "sources": [one.identifier for one in sources if one.sender == agent and _is_plain_id(one.identifier)],
            "types": [name for name in TYPE_LABELS if name == "text" or name in form.getlist("types")],
            "max_age_days": _days(posted(request, "max_age_days")),
            "ends": ends,
            "every_hours": int(every) if every and every in INTERVALS and not hours else None,
            "at_hours": hours,
            "zone": timezone.get_current_timezone_name() if hours or ends else "",
        }
    )
    fallback = (*wish.all_terms, *wish.phrases, *wish.any_terms) or addresses or [one.name for one in sources]
    return Draft(
        name=input.visible(posted(request, "name", _LONGEST_NAME)) or " ".join(fallback)[:_LONGEST_NAME],
        content=wish,
        agent=agent,
        grade=posted_grade(request),
        # What only picks from sources that are gathered anyway has no reason to leave.
        authorised="authorised" in form and bool(wish.search or wish.alert or addresses),
        sources=tuple(source.id for source in sources),
        kinds=tuple(kind.value for kind in Kind if kind in form.getlist("kinds")),
    )


def blank_form(request: HttpRequest, grade: str) -> QueryDict:
    """With the words of the search that the reader came from."""
    form = QueryDict("search=on&types=pictures&types=attachments", mutable=True)
    form["grade"] = grade
    form.update(input.boxes_for(request.GET.get("q", "")))
    form.setlist("sources", request.GET.getlist("source"))
    return form


def filled_form(subscription: Submission) -> QueryDict:
    wish, form = subscription.wish, QueryDict(mutable=True)
    form.update({name: input.spelled(getattr(wish, name)) for name in _TERM_BOXES})
    form.update({name: "\n".join(getattr(wish, name)) for name in ("phrases", "addresses")})
    form.update({name: str(getattr(wish, name) or "") for name in ("max_age_days", "ends", "every_hours")})
    form.update({name: "on" for name in ("search", "alert", "once") if getattr(wish, name)})
    form.update({"name": subscription.name[:_LONGEST_NAME], "grade": subscription.grade, "agent": subscription.agent})
    form["at_hours"] = ", ".join(f"{hour}:00" for hour in wish.at_hours)
    form["authorised"] = "on" if subscription.authorised_hash else ""
    form.setlist("types", list(wish.types))
    form.setlist("kinds", subscription.kinds)
    form.setlist("sources", [str(number) for number in subscription.sources])
    return form


def _is_plain_id(identifier: str) -> bool:
    return identifier.isalnum() and len(identifier) <= _LONGEST_NAME


def _days(text: str) -> int | None:
    days = whole_number(unicodedata.normalize("NFKC", text))
    if text and not 1 <= (days or 0) <= MOST_AGE_DAYS:
        raise InputError(Message("Give the age as a number of days, like 30.", "时效请填写天数，如 30。"))
    return days


def _last_day(text: str) -> date | None:
    if not text:
        return None
    wrong = InputError(
        Message("Give a last day that has not passed, as year-month-day.", "截止日期不得早于今天，请按 年-月-日 填写。")
    )
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise wrong from None
    if day < timezone.localdate() or day.year > _LAST_YEAR:
        raise wrong
    return day
