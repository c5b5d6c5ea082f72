"""What the engines remember between runs, as small JSON documents in a side's database."""

from datetime import datetime
from typing import ClassVar, Literal, Self

from pydantic import BaseModel

from bundle_format import limits, ranges
from bundle_format.engine.station import Store
from bundle_format.ranges import Range, Ranges
from shared.errors import HomeError
from shared.messages import Message


class Note(BaseModel):
    shelf: ClassVar[str]

    format: int = limits.FORMAT

    @classmethod
    def load(cls, store: Store, *key: object) -> Self | None:
        text = store.read(cls._name(*key))
        return None if text is None else cls._parse(text)

    @classmethod
    def every(cls, store: Store, *key: object) -> list[Self]:
        return [cls._parse(text) for text in store.scan(cls._name(*key, ""))]

    def save(self, store: Store, *key: object) -> None:
        store.write(self._name(*key), self.model_dump_json())

    @classmethod
    def _name(cls, *key: object) -> str:
        return "/".join(map(str, (cls.shelf, *key)))

    @classmethod
    def _parse(cls, text: str) -> Self:
        note = cls.model_validate_json(text)
        if note.format > limits.FORMAT:
            raise HomeError(
                Message(
                    "A newer Gapferry wrote this home's ferry records. Install it again.",
                    "此数据目录的摆渡记录由更新版本的 Gapferry 写入。请重新安装该版本。",
                )
            )
        return note


class Sending(Note):
    """Where one log's exports stand. Kept by the log's name."""

    shelf: ClassVar[str] = "sending"

    epoch: int = 1
    exports: int = 0
    history: tuple[str, ...] = ()
    last_hi: int = 0
    """Everything up to here has been read back from a stick."""
    last_full_hi: int = 0
    introduced: tuple[str, ...] = ()
    """The peers that a bundle from the start of the log has been written for."""
    pruned_below: int = 1
    latest: str = ""
    """The last bundle that reached a stick."""
    unfinished: str = ""
    """The folder that an export was about to write when it was last heard from."""

    @classmethod
    def of(cls, store: Store, log_name: str) -> Self:
        return cls.load(store, log_name) or cls()


class Passage(Note):
    """One bundle, as either side saw it."""

    bundle: str
    key: str
    epoch: int
    export: int
    kind: str
    range: Range
    top: int
    counts: dict[str, int]
    sent_at: datetime
    """By the sender's clock."""


class Departure(Passage):
    """Kept by log name and bundle id."""

    shelf: ClassVar[str] = "departure"

    written: bool = False


class Arrival(Passage):
    """Kept by sender and bundle id."""

    shelf: ClassVar[str] = "arrival"

    sender: str
    seen_at: datetime
    """By our clock."""
    folder: str
    pruned_below: int
    state: Literal["partial", "imported", "quarantined", "dismissed"] = "partial"
    reason: Message | None = None
    """Why it is quarantined, or why a volume was refused."""
    line: int = 0
    applied: tuple[int, ...] = ()
    """The volumes that are committed."""


class History(Note):
    """Export numbers and their ids. Kept by sender, and by line number or quarantined bundle."""

    shelf: ClassVar[str] = "history"

    ids: dict[int, str] = {}

    def agrees(self, lineage: dict[int, str]) -> bool:
        """Histories agree only if they overlap, and match wherever they do."""
        shared = self.ids.keys() & lineage.keys()
        return bool(shared) and all(self.ids[number] == lineage[number] for number in shared)


class Following(Note):
    """The line of exports that we follow from one sender. Adopting an epoch or a fork opens a new line."""

    shelf: ClassVar[str] = "following"

    line: int = 0
    epochs: dict[int, int] = {}
    """Each line's epoch, the closed ones' too."""
    held: Ranges = ()
    heard: int = 0
    pruned_below: int = 1
    latest: str = ""
    latest_export: int = 0
    quarantined: tuple[str, ...] = ()

    @classmethod
    def of(cls, store: Store, sender: str) -> Self:
        return cls.load(store, sender) or cls()

    @property
    def epoch(self) -> int:
        return self.epochs.get(self.line, 0)

    @property
    def gaps(self) -> Ranges:
        return ranges.without([(self.pruned_below - 1, self.heard)], self.held)

    @property
    def beyond_recovery(self) -> Ranges:
        return ranges.without([(0, self.pruned_below - 1)], self.held)

    def add_line(self, epoch: int) -> int:
        number = len(self.epochs) + 1
        self.epochs[number] = epoch
        return number

    def hear(self, arrival: Arrival) -> None:
        """Take in what a head says, whether or not its volumes can be read."""
        self.heard = max(self.heard, arrival.top)
        self.pruned_below = max(self.pruned_below, arrival.pruned_below)
        if arrival.export > self.latest_export:
            self.latest, self.latest_export = arrival.bundle, arrival.export


class Acknowledgement(Note):
    """A peer's latest receipt, and what it asks of us. Kept by peer."""

    shelf: ClassVar[str] = "acknowledgement"

    epoch: int
    held: Ranges
    received_at: datetime
    line: int = 0
    """The line of the peer's exports that brought it."""
    resend_from: int | None = None
    """Cleared by the one export that answers it."""
    rolled_back: bool = False
    """The peer has seen an export that we do not remember."""
