"""There is no default password. Whoever can start the portal is shown a link that makes the first administrator."""

from datetime import timedelta

from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse

from intranet_sync.people.accounts.management import administrators

_PURPOSE = "first-administrator"
_LIFETIME = timedelta(days=1)


def setup_path() -> str | None:
    """None once there is an administrator."""
    if administrators().exists():
        return None
    return reverse("setup", args=[TimestampSigner(salt=_PURPOSE, sep=".").sign("1")])


def is_open(code: str) -> bool:
    try:
        TimestampSigner(salt=_PURPOSE, sep=".").unsign(code, max_age=_LIFETIME)
    except BadSignature:
        return False
    return not administrators().exists()
