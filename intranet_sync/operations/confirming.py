"""A restored portal serves administrators alone until one has confirmed its accounts, limits and keys."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from bundle_format.peers import Peer
from intranet_sync.audit.trail import record
from intranet_sync.ledger.station import station_of
from intranet_sync.library import restored
from intranet_sync.library.models import Source
from intranet_sync.library.transactions import writing
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.people.accounts import management
from intranet_sync.people.models import Token
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Rights:
    accounts: list[User]
    sources: list[Source]
    peers: list[Peer]
    tokens: int

    @property
    def digest(self) -> str:
        facts = (
            [(user.username, management.describe(user)) for user in self.accounts],
            [(one.id, one.limited, sorted(group.name for group in one.groups.all())) for one in self.sources],
            [(peer.id, peer.statement.fingerprint, sorted(key.id for key in peer.revoked)) for peer in self.peers],
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def close_restored(backup_made_at: datetime) -> None:
    """Whoever was signed in then may have been shut out since."""
    with writing():
        restored.note_restore(backup_made_at)
        Session.objects.all().delete()


def rights(home: Home) -> Rights:
    sources = Source.objects.order_by("name", "id").prefetch_related("groups")
    return Rights(list(management.all_accounts()), list(sources), list(station_of(home).peers), Token.objects.count())


def confirm(home: Home, seen_digest: str, *, keep_tokens: bool, nothing_limited: bool, actor: str) -> None:
    """For the rights that the administrator saw. Raises InputError if they have changed."""
    with writing():
        if restored.unconfirmed_backup() is None:
            return
        if (shown := rights(home)).digest != seen_digest:
            raise InputError(
                Message(
                    "Something has changed since you opened this page. Read it again.",
                    "打开本页之后内容已有变化。请重新核对。",
                )
            )
        if not keep_tokens:
            Token.objects.all().delete()
        if nothing_limited:
            restored.note_caught_up()
            for source in restored.closed_by_restore().filter(declared_limited=False):
                limit_source(source, None, actor=actor)
        restored.note_confirmed()
        record(
            "backup",
            "confirmed",
            actor=actor,
            accounts=[user.username for user in shown.accounts if user.is_active],
            limited=sorted(Source.objects.filter(limited=True).values_list("name", flat=True)),
            fingerprints=[peer.statement.fingerprint for peer in shown.peers],
            tokens_revoked=0 if keep_tokens else shown.tokens,
            nothing_limited=nothing_limited,
        )
