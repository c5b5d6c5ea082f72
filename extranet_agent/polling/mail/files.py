"""The `mail` kind: an .eml file, an mbox, a Maildir, or a folder of any of them. Nothing there is changed."""

import os
import re
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Cursor
from extranet_agent.model.source import Source
from extranet_agent.polling.context import Context
from extranet_agent.polling.mail.batching import TOO_LARGE, Mail, in_batches
from extranet_agent.polling.mail.mime import MAX_MAIL_BYTES, looks_like_mail
from shared.messages import Message

MAX_FILES = 200_000
MAX_FOLDER_DEPTH = 8
HEAD_BYTES = 65_536

# The whole line is matched, because not every writer escapes a paragraph that begins with "From ".
_SEPARATOR = re.compile(rb"From \S+.* \d\d?:\d\d.*\d{4}.*\s*|From -?\s*")
_NOT_MAIL = Message(
    "It is not in .eml or mbox form. Save it again from the mail program as .eml.",
    "它不是 .eml 或 mbox 格式。请在邮件程序中另存为 .eml。",
)


def poll(source: Source, context: Context) -> Iterator[Batch]:
    return read_path(source, context.cursor)


def read_path(source: Source, cursor: Cursor) -> Iterator[Batch]:
    walk = _Walk(Path(source.location), cursor)
    return in_batches(walk.mails(), source, walk.cursor)


def holds_mail(path: Path) -> bool:
    """Whether this is a folder, a mail or an mbox. An mbox is empty until its first mail comes."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return looks_like_mail(head) or (not head and path.suffix.lower() in ("", ".mbox"))


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


class _Walk:
    """Remembers which files were read, as they then were, and how far into each mbox."""

    def __init__(self, root: Path, cursor: Cursor) -> None:
        self._root = root
        self._read: set[str] = set(cursor.get("read", ()))
        self._boxes: dict[str, tuple[int, str]] = dict(cursor.get("boxes", {}))

    def cursor(self) -> Cursor:
        return {"read": sorted(self._read), "boxes": dict(self._boxes)}

    def mails(self) -> Iterator[Mail]:
        if not os.path.exists(self._root):
            raise SourceError(
                Message(
                    f"The mail file or folder {self._root.name} is missing. Check its path and its disk.",
                    f"找不到邮件文件或文件夹 {self._root.name}。请检查路径以及磁盘是否已连接。",
                )
            )
        present = set()
        failures: list[OSError] = []
        for path in self._files(failures):
            try:
                status = path.stat()
                # A Maildir moves a mail from new to cur, and adds flags to its name.
                name = re.split("[:;!]2,", path.name)[0] if path.parent.name in ("new", "cur") else str(path)
                key = _digest(os.fsencode(f"{name} {status.st_size} {status.st_mtime_ns}"))
                present.add(key)
                if key not in self._read:
                    yield from self._file_mails(path)
                    self._read.add(key)
            except FileNotFoundError:
                continue  # Moved a moment ago. The next poll finds it.
            except OSError as error:
                failures.append(error)
        self._read &= present
        for failure in failures:
            reason = Message(f"{failure.strerror}. Check its permissions.", f"{failure.strerror}。请检查权限。")
            yield Mail(Path(failure.filename or self._root).name, reason)

    def _files(self, failures: list[OSError]) -> Iterator[Path]:
        if self._root.is_file():
            yield self._root
            return
        count = 0
        for folder, folders, names in os.walk(self._root, onerror=failures.append):
            depth = len(Path(folder).relative_to(self._root).parts)
            # A Maildir's tmp holds mails that are still being written.
            unfinished = {"tmp"} if {"new", "cur"} & set(folders) else set()
            folders[:] = sorted(set(folders) - unfinished) if depth < MAX_FOLDER_DEPTH else []
            count += len(names)
            if count > MAX_FILES:
                raise SourceError(
                    Message(
                        f"The folder holds more than {MAX_FILES:,} files. Move old mail elsewhere.",
                        f"该文件夹中的文件超过 {MAX_FILES:,} 个。请把旧邮件移到别处。",
                    )
                )
            paths = (Path(folder, name) for name in sorted(names) if not name.startswith(("._", "~$")))
            yield from filter(os.path.isfile, paths)

    def _file_mails(self, path: Path) -> Iterator[Mail]:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            if not looks_like_mail(head):
                if path == self._root or path.suffix.lower() in (".eml", ".msg"):
                    yield Mail(path.name, _NOT_MAIL if head else b"")
            elif head.startswith(b"From "):
                yield from self._mbox_mails(path, file)
            else:
                data = head + file.read(MAX_MAIL_BYTES + 1 - len(head))
                yield Mail(path.name, data if len(data) <= MAX_MAIL_BYTES else TOO_LARGE)

    def _mbox_mails(self, path: Path, file: BinaryIO) -> Iterator[Mail]:
        """From the last mail read, which may have been half written. From the top if the mbox was compacted."""
        key = _digest(os.fsencode(path))
        start, landmark = self._boxes.get(key, (0, ""))
        if landmark != _landmark(file, start):
            start = 0
        for offset, data in _split_mbox(file, start):
            self._boxes[key] = (offset, _landmark(file, offset))
            yield Mail(f"{path.name}@{offset}", data if len(data) <= MAX_MAIL_BYTES else TOO_LARGE)


def _landmark(file: BinaryIO, offset: int) -> str:
    """A digest of what lies before `offset`, and of the line there. The file's position is left as it was."""
    position = file.tell()
    file.seek(max(0, offset - 4096))
    digest = _digest(file.read(min(offset, 4096)) + file.readline(HEAD_BYTES))
    file.seek(position)
    return digest


def _split_mbox(file: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """Each mail with its offset. The standard library's mbox scans the whole file and has no limit on a mail's size."""
    file.seek(start)
    file.readline(HEAD_BYTES)
    mail = bytearray()
    while line := file.readline(HEAD_BYTES):
        if len(line) < 1000 and _SEPARATOR.fullmatch(line):
            yield start, bytes(mail)
            start, mail = file.tell() - len(line), bytearray()
        elif len(mail) <= MAX_MAIL_BYTES:
            mail += line[1:] if re.match(rb">+From ", line) else line
    yield start, bytes(mail)
