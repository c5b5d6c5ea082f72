"""Reads a submitted file in a process of its own, under the security check's limits on time and memory."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

from shared.disarm.filetypes import UNKNOWN
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, UNREADABLE, Unsafe
from shared.messages import Message
from shared.processes.confined import confine

_MOST_CHARACTERS = 5_000_000
_TOO_LONG = Message("It has too much text to scan. Split it.", "文字过多，无法扫描。请拆分后再提交。")


@dataclass(frozen=True)
class Reading:
    data: bytes
    media_type: str = UNKNOWN
    text: str = ""
    has_pictures: bool = False
    unreadable: Message | None = None


def read_file(data: bytes, limits: Disarming) -> Reading:
    """Whatever goes wrong, the file comes back as unreadable."""
    try:
        reply = subprocess.run(
            [sys.executable, "-P", "-m", __name__, limits.model_dump_json()],
            input=data,
            capture_output=True,
            timeout=limits.timeout_seconds,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            check=True,
        ).stdout
        line, _, rewritten = reply.partition(b"\n")
        facts = json.loads(line)
    except subprocess.TimeoutExpired:
        return Reading(data, unreadable=TOO_COSTLY)
    except (subprocess.CalledProcessError, ValueError):
        return Reading(data, unreadable=UNREADABLE)
    return Reading(data, unreadable=Message(**facts["reason"])) if "reason" in facts else Reading(rewritten, **facts)


def _answer(limits: Disarming) -> None:
    from intranet_sync.outbound.scan.contents import read_contents

    with confine(limits) as replies:
        try:
            found = read_contents(sys.stdin.buffer.read(), limits)
            if len(found.text) > _MOST_CHARACTERS:
                raise Unsafe(_TOO_LONG)
        except Unsafe as unsafe:
            replies.write(json.dumps({"reason": unsafe.reason.to_json()}).encode())
            return
        text = found.text.replace("\0", "").encode("utf-8", "ignore").decode()
        facts = {"media_type": found.media_type, "text": text, "has_pictures": found.has_pictures}
        replies.write(json.dumps(facts).encode() + b"\n" + found.data)


if __name__ == "__main__":
    _answer(Disarming.model_validate_json(sys.argv[1]))
