"""The check of pictures and attachments, as the two sides call it."""

import io
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from shared.disarm import archives, clamd
from shared.disarm.checks import check
from shared.disarm.filetypes import ARCHIVE, ZIP, sniff
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, UNREADABLE, Admitted, CheckedFile, Unsafe, Verdict, Withheld
from shared.messages import Message
from shared.processes.confined import Confined, Packet, serve
from shared.processes.errors import Overrun
from shared.processes.pool import Pool

_MAX_TEXT_CHARACTERS = 2_000_000
_MAX_NAME_CHARACTERS = 200
_MAX_DEPTH = 2
_TOO_DEEP = Message(
    "It is an archive within an archive within another, which is not opened.", "压缩包嵌套超过两层，不予打开。"
)


@dataclass
class _Allowance:
    """What an archive, with those inside it, may still unpack to."""

    members: int
    size: int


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

    def files(self, name: str, data: bytes) -> list[CheckedFile]:
        """An attachment, or an archive's members, each checked as a file of its own.

        An archive itself is among them, withheld, only if some of it could not be unpacked.
        """
        allowance = _Allowance(self._limits.max_archive_members, self._limits.max_unpacked_megabytes << 20)
        return self._files(name, data, "", 0, allowance)

    def _files(self, name: str, data: bytes, archive: str, depth: int, allowance: _Allowance) -> list[CheckedFile]:
        may_be_archive = sniff(data) in (ZIP, ARCHIVE) and len(data) <= self._limits.max_file_megabytes << 20
        opened = self._unpack(data, allowance if depth < _MAX_DEPTH else _Allowance(0, 0)) if may_be_archive else None
        if opened is None:
            return [CheckedFile(name, data, self.attachment(data), archive)]
        (members, trouble), files = opened, []
        for path, content in members:
            *folders, member = [step for step in path.split("/") if step not in ("", ".", "..")] or ["attachment"]
            inside = "/".join(filter(None, (archive, name, *folders)))[:_MAX_NAME_CHARACTERS]
            files += self._files(member[-_MAX_NAME_CHARACTERS:], content, inside, depth + 1, allowance)
        if trouble:
            reason = trouble if depth < _MAX_DEPTH else _TOO_DEEP
            files.append(CheckedFile(name, data, self.scan(data) or Withheld(reason, sniff(data)), archive))
        return files

    def _unpack(self, data: bytes, allowance: _Allowance) -> tuple[list[tuple[str, bytes]], Message | None] | None:
        """The members, and why any are missing. None for what is no archive that we open."""
        with self._pool.borrow() as child:
            try:
                reply, joined = child.ask({"unpack": asdict(allowance)}, data)
                if reply["members"] is None:
                    return None
                contents = io.BytesIO(joined)
                members = [(str(name), contents.read(size)) for name, size in reply["members"][: allowance.members]]
                allowance.members -= len(members)
                allowance.size -= len(joined)
                return members, reply["trouble"] and Message(**reply["trouble"])
            except (Overrun, KeyError, TypeError, ValueError):
                child.close()
                return [], TOO_COSTLY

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


def _unpacked(data: bytes, members: int, size: int) -> Packet:
    try:
        if not archives.is_archive(data):
            return {"members": None}, b""
        unpacked = archives.unpack(data, members, size)
    except Unsafe as unsafe:
        return {"members": [], "trouble": unsafe.reason.to_json()}, b""
    except Exception as error:
        return {"members": [], "trouble": (TOO_COSTLY if isinstance(error, MemoryError) else UNREADABLE).to_json()}, b""
    listed = [(name.encode("utf-8", "replace").decode(), len(content)) for name, content in unpacked.members]
    reply = {"members": listed, "trouble": unpacked.trouble and unpacked.trouble.to_json()}
    return reply, b"".join(content for _, content in unpacked.members)


def _answer(request: dict[str, Any], data: bytes) -> Packet:
    if "unpack" in request:
        return _unpacked(data, **request["unpack"])
    verdict = check(data, Disarming(**request["limits"]), picture_only=request["picture_only"])
    if isinstance(verdict, Withheld):
        return asdict(verdict), b""
    text = verdict.text[:_MAX_TEXT_CHARACTERS].replace("\0", "").encode("utf-8", "replace").decode()
    return {**asdict(replace(verdict, text=text)), "data": None}, verdict.data


if __name__ == "__main__":
    serve(_answer)
