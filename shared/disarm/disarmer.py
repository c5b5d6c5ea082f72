"""The check of pictures and attachments, as the two sides call it."""

from dataclasses import asdict, replace
from typing import Any, Self

from shared.disarm import clamd
from shared.disarm.checks import check
from shared.disarm.filetypes import sniff
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, Admitted, Verdict, Withheld
from shared.messages import Message
from shared.processes.confined import Confined, Packet, serve
from shared.processes.errors import Overrun
from shared.processes.pool import Pool

_MAX_TEXT_CHARACTERS = 2_000_000


class Disarmer:
    """Safe to share between threads. Every check may raise ScannerUnreachable or StartError."""

    def __init__(self, limits: Disarming) -> None:
        self._limits = limits
        self._pool = Pool(lambda: Confined(__name__, limits.timeout_seconds, limits.memory_megabytes))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def scan(self, data: bytes) -> Withheld | None:
        """The virus scanner's objection, if one is configured and has any."""
        limits = self._limits
        reason = (
            clamd.scan(limits.clamd, data, limits.timeout_seconds, limits.clamd_max_megabytes) if limits.clamd else None
        )
        return Withheld(reason, sniff(data)) if reason else None

    def picture(self, data: bytes) -> Verdict:
        return self._check(data, picture_only=True)

    def attachment(self, data: bytes) -> Verdict:
        """Goes by the bytes alone. `filetypes.safe_name` gives the name to offer it under."""
        return self._check(data, picture_only=False)

    def _check(self, data: bytes, *, picture_only: bool) -> Verdict:
        limit = self._limits.max_file_megabytes
        if len(data) > limit << 20:
            return Withheld(Message(f"It is larger than {limit} MB.", f"文件大于 {limit} MB。"), sniff(data))
        if objection := self.scan(data):
            return objection
        with self._pool.borrow() as child:
            try:
                reply, harmless = child.ask({"limits": self._limits.model_dump(), "picture_only": picture_only}, data)
                if "reason" in reply:
                    return Withheld(Message(**reply["reason"]), reply["media_type"])
                return Admitted(**{**reply, "data": harmless, "note": reply["note"] and Message(**reply["note"])})
            except (Overrun, KeyError, TypeError):
                child.close()
                return Withheld(TOO_COSTLY)


def _answer(request: dict[str, Any], data: bytes) -> Packet:
    verdict = check(data, Disarming(**request["limits"]), picture_only=request["picture_only"])
    if isinstance(verdict, Withheld):
        return asdict(verdict), b""
    text = verdict.text[:_MAX_TEXT_CHARACTERS].replace("\0", "").encode("utf-8", "replace").decode()
    return {**asdict(replace(verdict, text=text)), "data": None}, verdict.data


if __name__ == "__main__":
    serve(_answer)
