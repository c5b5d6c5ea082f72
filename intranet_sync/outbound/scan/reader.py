"""Reads a submitted file in a process of its own, under the security check's limits on time and memory."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from shared.disarm.filetypes import UNKNOWN
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, UNREADABLE, Unsafe
from shared.messages import Message
from shared.processes.confined import Confined, Packet, serve
from shared.processes.errors import Overrun, StartError

_MOST_CHARACTERS = 5_000_000
_TOO_LONG = Message("It has too much text to scan. Split it.", "文字过多，无法扫描。请拆分后再提交。")


@dataclass(frozen=True)
class ScannedFile:
    data: bytes
    media_type: str = UNKNOWN
    text: str = ""
    has_pictures: bool = False
    unreadable: Message | None = None


def read_file(data: bytes, limits: Disarming) -> ScannedFile:
    """Whatever goes wrong, the file comes back as unreadable."""
    try:
        with closing(Confined(__name__, limits.timeout_seconds, limits.memory_megabytes)) as child:
            facts, rewritten = child.ask(limits.model_dump(), data)
        if "reason" in facts:
            return ScannedFile(data, unreadable=Message(**facts["reason"]))
        return ScannedFile(rewritten, **facts)
    except Overrun:
        return ScannedFile(data, unreadable=TOO_COSTLY)
    except (StartError, TypeError):
        return ScannedFile(data, unreadable=UNREADABLE)


def _answer(limits: dict[str, Any], data: bytes) -> Packet:
    try:
        found = read_contents(data, Disarming(**limits))
        if len(found.text) > _MOST_CHARACTERS:
            raise Unsafe(_TOO_LONG)
    except Exception as error:
        # Parsers raise all manner of things on a damaged file, and each means the same.
        return {"reason": (error.reason if isinstance(error, Unsafe) else UNREADABLE).to_json()}, b""
    text = found.text.replace("\0", "").encode("utf-8", "ignore").decode()
    return {"media_type": found.media_type, "text": text, "has_pictures": found.has_pictures}, found.data


if __name__ == "__main__":
    # The parsers load only here, and before the memory is capped.
    from intranet_sync.outbound.scan.contents import read_contents

    serve(_answer)
