"""What the base template needs on every page."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils.translation import get_language

from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.people.accounts.roles import roles_of
from intranet_sync.web.application import current_home, web_settings
from shared.errors import GapferryError
from shared.web.responses import lasting_cookie

PREFERENCES = {"theme": ("light", "dark", "system"), "keys": ("on", "off")}


def page_context(request: HttpRequest) -> dict[str, Any]:
    # A request can be refused before it reaches the middleware that finds its user.
    user = getattr(request, "user", AnonymousUser())
    return {
        "user": user,
        "roles": {role.value: True for role in roles_of(user)},
        "may_read": user.is_authenticated or web_settings().open_reading,
        "two_way": _is_two_way(),
        "site_name": web_settings().site_name,
        "language": get_language(),
        **{
            name: chosen
            for name, choices in PREFERENCES.items()
            if (chosen := lasting_cookie(request, name)) in choices
        },
    }


def _is_two_way() -> bool:
    # The page that explains a broken settings file asks this too.
    try:
        return not is_one_way(current_home())
    except GapferryError:
        return False
