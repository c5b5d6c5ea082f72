"""A store for previews, so that they can take the very steps of an import."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from bundle_format.engine.station import Held, Store
from shared.audit import Entry


class Rehearsal:
    """Reads the real store and never writes to it. Notes that are written are remembered, and all else is dropped."""

    def __init__(self, real: Store) -> None:
        self.real = real
        self.notes: dict[str, str] = {}

    def transaction(self) -> AbstractContextManager[object]:
        return nullcontext()

    def audit(self, action: str, outcome: str, /, **details: Any) -> None:
        pass

    def entries(self) -> Iterator[Entry]:
        return self.real.entries()

    def read(self, name: str) -> str | None:
        return self.notes[name] if name in self.notes else self.real.read(name)

    def write(self, name: str, text: str) -> None:
        self.notes[name] = text

    def scan(self, prefix: str) -> list[str]:
        written = {name: text for name, text in self.notes.items() if name.startswith(prefix)}
        replaced = {self.real.read(name) for name in written}
        return [*(text for text in self.real.scan(prefix) if text not in replaced), *written.values()]

    def held(self, sender: str, items: Collection[str]) -> dict[str, Held]:
        return self.real.held(sender, items)

    def prepare_hold(self, sender: str, rows: Sequence[Held], repeats: Sequence[Held]) -> Callable[[], object]:
        return lambda: None

    def kept(self, sender: str, after: str, limit: int) -> list[Held]:
        return self.real.kept(sender, after, limit)

    def count_kept(self, sender: str) -> int:
        return self.real.count_kept(sender)

    def delivered(self, sender: str, bundle: str) -> list[tuple[str, str]]:
        return self.real.delivered(sender, bundle)
