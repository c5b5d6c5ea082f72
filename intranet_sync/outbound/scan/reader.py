"""Reads submitted files in a process of their own, under the security check's limits on time and memory."""

from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from intranet_sync.outbound.scan.hits import Piece, Place
from shared.disarm.filetypes import UNKNOWN
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, UNREADABLE, Unsafe
from shared.documents import ocr
from shared.messages import Message
from shared.processes.confined import Confined, Packet, serve
from shared.processes.errors import Overrun, StartError

if TYPE_CHECKING:
    from intranet_sync.outbound.scan.parts import Contents

MOST_PICTURES = 20
"""Each takes seconds, while its owner waits."""
_MOST_CHARACTERS = 5_000_000
_LEAST_SIDE = 16
_TOO_LONG = Message("It has too much text to scan. Split it.", "文字过多，无法扫描。请拆分后再提交。")

_in_hand: list["Contents"] = []


@dataclass(frozen=True)
class ScannedFile:
    data: bytes
    media_type: str = UNKNOWN
    pieces: tuple[Piece, ...] = ()
    has_pictures: bool = False
    unreadable: Message | None = None


class Reader:
    """For one thread. Close it."""

    def __init__(self, limits: Disarming) -> None:
        self._limits = limits
        self._child = Confined(__name__, limits.timeout_seconds, max(limits.memory_megabytes, ocr.MEMORY_MEGABYTES))

    def close(self) -> None:
        self._child.close()

    def read(self, data: bytes) -> ScannedFile:
        """Whatever goes wrong, the file comes back as unreadable."""
        try:
            facts, rewritten = self._child.ask({"limits": self._limits.model_dump()}, data)
            reason = Message(**facts["reason"]) if facts.get("reason") else None
            if "pieces" not in facts:
                return ScannedFile(data, unreadable=reason or UNREADABLE)
            pieces = (
                *(Piece(Place(place), text) for place, text in facts["pieces"]),
                *self._recognised(facts["pictures"]),
            )
            return ScannedFile(rewritten, facts["media_type"], pieces, facts["has_pictures"], reason)
        except Overrun:
            return ScannedFile(data, unreadable=TOO_COSTLY)
        except (StartError, TypeError, KeyError, ValueError):
            return ScannedFile(data, unreadable=UNREADABLE)

    def _recognised(self, count: int) -> list[Piece]:
        """Each picture has the time limit to itself. The last piece counts those that were not read."""
        pieces = []
        for number in range(min(count, MOST_PICTURES)):
            try:
                reply, _ = self._child.ask({"picture": number}, b"")
            except Overrun:
                break
            pieces += [Piece(Place.PICTURE, reply["text"])] if "text" in reply else []
        unread = count - len(pieces)
        return pieces + [Piece(Place.UNREAD, str(unread))] * bool(unread)


def read_file(data: bytes, limits: Disarming) -> ScannedFile:
    with closing(Reader(limits)) as reader:
        return reader.read(data)


def _answer(request: dict[str, Any], data: bytes) -> Packet:
    try:
        if "picture" in request:
            picture = _in_hand[0].pictures[request["picture"]]()
            return {"text": _storable(ocr.recognise(picture)) if min(picture.size) >= _LEAST_SIDE else ""}, b""
        _in_hand[:] = [found := read_contents(data, Disarming(**request["limits"]))]
        pieces = [(place, _storable(text)) for place, text in found.pieces]
        if sum(len(text) for _, text in pieces) > _MOST_CHARACTERS:
            raise Unsafe(_TOO_LONG)
    except Exception as error:
        # Parsers raise all manner of things on a damaged file, and each means the same.
        return {"reason": (error.reason if isinstance(error, Unsafe) else UNREADABLE).to_json()}, b""
    facts = {"media_type": found.media_type, "has_pictures": found.has_pictures, "pictures": len(found.pictures)}
    return {**facts, "pieces": pieces, "reason": found.refusal and found.refusal.to_json()}, found.data


def _storable(text: str) -> str:
    return text.replace("\0", "").encode("utf-8", "ignore").decode()


if __name__ == "__main__":
    # The parsers load only here, and before the memory is capped.
    from intranet_sync.outbound.scan.contents import read_contents

    serve(_answer)
