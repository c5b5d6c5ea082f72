"""The digest's draft as a file, for whoever has the home."""

from dataclasses import dataclass
from pathlib import Path

from intranet_sync.audit.trail import record
from intranet_sync.people.digests.drafting import redraft
from intranet_sync.people.digests.office import office
from intranet_sync.people.digests.page import page_of
from intranet_sync.people.digests.template import room_of
from intranet_sync.people.digests.word import word_file
from shared.errors import InputError
from shared.files import write_atomic
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Written:
    name: str
    items: int
    fits: bool


def write_draft(home: Home, path: Path, *, appendix: bool = False, actor: str | None = None) -> Written:
    """With an editor's changes, if there are any. Nothing is published. Raises InputError."""
    if path.suffix.lower() != ".docx":
        raise InputError(
            Message(f"{path} must end in .docx. Give such a name.", f"{path} 须以 .docx 结尾。请更改文件名。")
        )
    page, row = page_of(redraft(home)), office()
    try:
        write_atomic(path, word_file(page, bytes(row.template), appendix=appendix))
    except OSError as error:
        raise InputError(
            Message(
                f"{path} cannot be written ({error.strerror}). Check its folder, and close it in Word.",
                f"无法写入 {path}（{error.strerror}）。请检查所在文件夹，并在 Word 中关闭该文件。",
            )
        ) from error
    record("digest", "draft written", actor=actor, file=str(path), items=len(page.entries))
    return Written(page.name, len(page.entries), page.spare_lines(room_of(row)) >= 0)
