"""The identities that this side has enrolled, and which of their keys it still believes."""

from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import BaseModel, ValidationError

from bundle_format import limits
from bundle_format.errors import TrustError
from bundle_format.signatures import PublicKey
from bundle_format.statements import Identity, Statement, successor
from shared.files import read_limited, write_atomic
from shared.home import Home, Role, newer_home
from shared.messages import Message

OTHER_SIDE: dict[Role, Role] = {"agent": "portal", "portal": "agent"}


class Peer(BaseModel, frozen=True):
    format: int = limits.FORMAT
    statement: Statement
    revoked: tuple[PublicKey, ...] = ()
    """By any statement seen, or by an administrator here. Nothing takes a key off this list."""
    enrolled: bool = True
    """False once removed. The file stays, so that enrolling again brings no revoked key back."""

    @classmethod
    def first(cls, statement: Statement) -> Self:
        return cls(statement=statement, revoked=statement.revoked)

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def label(self) -> str:
        return self.statement.label

    def known_keys(self) -> tuple[PublicKey, ...]:
        """Revoked ones too, so that a refusal can say why. The one in use comes first."""
        return tuple(dict.fromkeys((*reversed(self.statement.signing), *self.revoked)))

    def revoking(self, keys: Iterable[PublicKey]) -> Self:
        return self.model_copy(update={"revoked": tuple(dict.fromkeys((*self.revoked, *keys)))})

    def following(self, statements: Iterable[bytes]) -> Self:
        """This peer after those of `statements` that its root signed and that move forward."""
        peer = self
        for raw in statements:
            if later := successor(peer.statement, raw):
                peer = peer.revoking(later.revoked).model_copy(update={"statement": later})
        return peer


class Peers:
    """One file for each, under trusted/. Change them only under the ferry's lock."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.path / "trusted"

    def __iter__(self) -> Iterator[Peer]:
        return (peer for peer in self.ever_enrolled() if peer.enrolled)

    def find(self, wanted: str) -> Peer:
        """By name, or by the start of its id."""
        found = [peer for peer in self if wanted == peer.statement.name or names_id(wanted, peer.id)]
        if len(found) != 1:
            choices = ", ".join(peer.label for peer in self) or "-"
            raise TrustError(
                Message(
                    f"{wanted} does not name exactly one trusted identity. Give one of these ids: {choices}",
                    f"{wanted} 不能唯一确定一个已信任的身份。请给出以下编号之一：{choices}",
                )
            )
        return found[0]

    def enrolment(self, identity: Identity) -> Peer:
        """What trusting `identity` would store. Raises TrustError for the wrong role, or a step backwards."""
        statement, wanted = identity.statement, OTHER_SIDE[self.home.role]
        if statement.role != wanted:
            raise TrustError(
                Message(
                    f"That is the identity of {statement.role} {statement.label}. Give the {wanted}'s identity.json.",
                    f"这是 {statement.role} {statement.label} 的身份文件。请提供 {wanted} 的 identity.json。",
                )
            )
        known = next((peer for peer in self.ever_enrolled() if peer.id == statement.id), None)
        if known is None or not known.enrolled:
            return Peer.first(statement).revoking(known.revoked if known else ())
        peer = known.following(identity.chain)
        if peer.statement != statement:
            raise TrustError(
                Message(
                    f"This file does not follow from statement {known.statement.version} of {known.label}, which is "
                    "trusted already. Use the current identity.json. If that side was restored from a backup, "
                    f"run `gapferry {self.home.role} distrust {known.id[:8]}` first.",
                    f"已信任 {known.label} 的第 {known.statement.version} 号声明，而此文件并非其后续。请使用最新的 "
                    f"identity.json。如果对方是从备份恢复的，"
                    f"请先运行 `gapferry {self.home.role} distrust {known.id[:8]}`。",
                )
            )
        return peer

    def save(self, peer: Peer) -> None:
        self.folder.mkdir(exist_ok=True)
        write_atomic(self.folder / f"{peer.id}.json", peer.model_dump_json(indent=2).encode())

    def ever_enrolled(self) -> Iterator[Peer]:
        for path in sorted(self.folder.glob("[0-9a-f]*.json")):
            try:
                peer = Peer.model_validate_json(read_limited(path, 8 * limits.STATEMENT_BYTES))
            except ValidationError as error:
                raise TrustError(
                    Message(
                        f"{path} is damaged. Copy it back from a backup, or delete it and trust that identity again.",
                        f"{path} 已损坏。请从备份中复制回来，或删除后重新信任该身份。",
                    )
                ) from error
            if peer.format > limits.FORMAT:
                raise newer_home(self.home.path)
            yield peer


def names_id(typed: str, full_id: str) -> bool:
    """Whether `typed` is the start of an id, as a person might copy it from paper."""
    start = "".join(typed.split()).lower()
    return len(start) >= 4 and full_id.startswith(start)
