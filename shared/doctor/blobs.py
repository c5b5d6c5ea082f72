"""Finding stored files that are missing or damaged, and bringing them back from backups."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from shared.backups.contents import FILES, LABEL, BackupError, backups_in, hash_file
from shared.blobs import BlobError, BlobStore
from shared.doctor.checks import Verdict
from shared.home import Home
from shared.losses import note_damaged
from shared.messages import Message
from shared.progress import Progress, unwatched

_LOST = "lost"
_ARTICLES_NAMED = 10


@dataclass(frozen=True)
class Stock:
    """A home's stored files, with what its database says of them."""

    home: Home
    needed: Callable[[], set[str]]
    articles_of: Callable[[Collection[str]], list[str]]
    """The addresses of the articles that use any of these files."""

    def faulty(self, progress: Progress = unwatched) -> set[str]:
        blobs, found = self.home.blobs, set()
        for done, digest in enumerate(every := self.needed().union(blobs), 1):
            if hash_file(blobs.path(digest)) != digest:
                found.add(digest)
            progress(done, len(every))
        # The side may be running, and have deleted some meanwhile.
        needed = self.needed() if found else set()
        note_damaged(self.home, filter(blobs.has, found))
        return {digest for digest in found if digest in needed or blobs.has(digest)}

    def check(self, progress: Progress = unwatched) -> Iterator[Verdict]:
        faulty = self.faulty(progress)
        lost = {digest for digest in faulty if self._grave(digest).exists() and not self.home.blobs.has(digest)}
        if fresh := faulty - lost:
            command, count = f"gapferry {self.home.role} doctor", len(fresh)
            fix = Message(
                f"Missing or damaged: {count}. Run `{command} --from-backup FOLDER`; "
                f"if no backup has them, `{command} --accept-loss`.",
                f"有 {count} 个丢失或已损坏。请运行 `{command} --from-backup 备份文件夹`；"
                f"若所有备份中都没有，请运行 `{command} --accept-loss`。",
            )
            yield "problem", self._naming_articles(fix, fresh)
        if lost:
            gone = Message(f"Accepted as lost: {len(lost)}.", f"已确认丢失 {len(lost)} 个。")
            yield "note", self._naming_articles(gone, lost)
        if not faulty:
            yield "ok", Message("Each is there, and matches its hash.", "全部存在，且与哈希一致。")

    def repair(self, folder: Path, progress: Progress = unwatched) -> list[str]:
        """Copy faulty files back from one backup, or from any in a folder. Returns those that were mended."""
        backups = [folder] if (folder / LABEL).exists() else [each.path for each in backups_in(folder, self.home.role)]
        if not backups:
            raise BackupError(
                Message(
                    f"{folder} holds no backup of this side. Give the folder that `backup` wrote to.",
                    f"{folder} 中没有本端的备份。请给出 `backup` 写入的文件夹。",
                )
            )
        stores = [BlobStore(path / FILES / self.home.blobs.folder.name) for path in reversed(backups)]
        mended = [digest for digest in sorted(self.faulty(progress)) if self._copy_back(digest, stores)]
        self.home.blobs.sync()
        return mended

    def accept_loss(self, progress: Progress = unwatched) -> list[str]:
        """Move what is left of faulty files aside, so that backups are complete and rotate again."""
        accepted = []
        for digest in sorted(self.faulty(progress)):
            (grave := self._grave(digest)).parent.mkdir(exist_ok=True)
            if self.home.blobs.has(digest):
                self.home.blobs.path(digest).replace(grave)
            elif grave.exists():
                continue
            grave.touch()
            accepted.append(digest)
        return accepted

    def _grave(self, digest: str) -> Path:
        return self.home.path / _LOST / digest

    def _copy_back(self, digest: str, stores: list[BlobStore]) -> bool:
        for store in stores:
            try:
                data = store.get(digest)
            except (BlobError, OSError):
                continue
            # A bad sector would fail the comparison that `put` begins with.
            self.home.blobs.delete(digest)
            self.home.blobs.put(data)
            self._grave(digest).unlink(missing_ok=True)
            return True
        return False

    def _naming_articles(self, message: Message, digests: set[str]) -> Message:
        if not (urls := self.articles_of(digests)):
            return message
        named = " ".join(urls[:_ARTICLES_NAMED]) + (" …" if len(urls) > _ARTICLES_NAMED else "")
        return message + Message(f"Articles affected ({len(urls)}): {named}", f"涉及 {len(urls)} 篇文章：{named}")
