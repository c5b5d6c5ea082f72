"""The scan's verdict on a file, or on all of a submission."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from django.contrib.auth.models import User

from bundle_format.payloads.release import Parcel
from bundle_format.payloads.request import Wish
from intranet_sync.outbound.models import ReadFile, Submission
from intranet_sync.outbound.scan.hits import Hit, Piece, Place, Screening, in_file
from intranet_sync.outbound.scan.reader import Reader, ScannedFile
from intranet_sync.outbound.scan.text import Watchlist, scan_pieces
from intranet_sync.settings.outbound import Outbound
from shared.blobs import BlobError
from shared.disarm.filetypes import TEXT
from shared.disarm.settings import Disarming
from shared.home import Home
from shared.messages import Message

_NO_PICTURES = Message(
    "It is or holds a picture, and this site lets none out. Submit it without pictures.",
    "该文件是图片或含有图片，本单位不允许图片外发。请去掉图片后再提交。",
)
_PICTURES = Message(
    "It is or holds a picture. OCR reads only words, and can miss them: look at each one.",
    "该文件是图片或含有图片。OCR 只能识别文字，且可能遗漏：请逐张查看。",
)
_READ_BY_1_0 = Message(
    "It was attached before an upgrade, so its properties may still name its authors. Attaching it again removes them.",
    "该文件是升级之前添加的，其属性中可能仍有作者姓名。重新添加即可清除。",
)
_REMARKS = {
    Place.COMMENT: Message(
        "It has comments or speaker's notes, which leave with it.", "文件含有批注或备注，会随文件一同外发。"
    ),
    Place.CHANGE: Message("It has tracked changes, which leave with it.", "文件含有修订记录，会随文件一同外发。"),
}


def screen(home: Home, submission: Submission) -> Screening:
    settings = home.settings(Outbound)
    if submission.is_release:
        return Screening.of(_parcel_hits(home, submission.parcel, settings))
    return Screening.of(_wish_hits(submission.wish, settings))


def screen_files(home: Home, paths: Iterable[Path]) -> Iterator[Screening]:
    """What a release of each would be told. Nothing is stored. A file that cannot be opened is blocked."""
    settings = home.settings(Outbound)
    with closing(Reader(home.settings(Disarming))) as reader:
        for path in paths:
            data = _bytes_of(path, settings.max_file_megabytes)
            file = ScannedFile(b"", unreadable=data) if isinstance(data, Message) else reader.read(data)
            named = scan_pieces([Piece(Place.NAME, path.name)], _watchlist(settings))
            yield Screening.of([*named, *_file_hits(file, settings)])


def properties_of(parcel: Parcel) -> list[tuple[str, str]]:
    """Each file's name, and the properties that leave with it."""
    reads = ReadFile.objects.in_bulk([file.blob for file in parcel.files])
    return [
        (file.name, text)
        for file in parcel.files
        for place, text in (file.blob in reads and reads[file.blob].pieces) or ()
        if place == Place.PROPERTY
    ]


def _bytes_of(path: Path, most_megabytes: int) -> bytes | Message:
    try:
        if not path.is_file():
            return Message("There is no such file. Check its path.", "没有这个文件。请检查路径。")
        if path.stat().st_size > most_megabytes << 20:
            return Message(
                f"It is larger than {most_megabytes} MB. Split it.", f"文件大于 {most_megabytes} MB。请拆分。"
            )
        return path.read_bytes()
    except OSError as error:
        return Message(f"It cannot be opened ({error.strerror}).", f"无法打开该文件（{error.strerror}）。")


def _watchlist(settings: Outbound, people: Sequence[str] = ()) -> Watchlist:
    return Watchlist(settings.sensitive_terms, settings.inside_domains, tuple(people))


def _wish_hits(wish: Wish, settings: Outbound) -> Iterator[Hit]:
    ordinary = {name.casefold() for name in settings.ordinary_names}
    # A directory's account may be a mail address, whose first half names the person just as well.
    names = {name.partition("@")[0] for pair in User.objects.values_list("username", "first_name") for name in pair}
    people = sorted(name for name in names if len(name) > 1 and name.casefold() not in ordinary)
    lines = (*wish.all_terms, *wish.phrases, *wish.any_terms, *wish.none_terms, *wish.addresses, *wish.sources)
    return scan_pieces([Piece(Place.TERMS, "\n".join(lines))], _watchlist(settings, people))


def _parcel_hits(home: Home, parcel: Parcel, settings: Outbound) -> Iterator[Hit]:
    names = "\n".join(dict.fromkeys((parcel.title, *(file.name for file in parcel.files))))
    yield from scan_pieces([Piece(Place.NAME, names), Piece(Place.TEXT, parcel.note)], _watchlist(settings))
    for number, file in enumerate(parcel.files, 1):
        yield from in_file(number, _stored_file_hits(home, file.blob, file.media_type, settings))


def _stored_file_hits(home: Home, blob: str, media_type: str, settings: Outbound) -> Iterator[Hit]:
    try:
        home.blobs.get(blob)
    except BlobError as error:
        yield Hit(True, error.message)
        return
    if (read := ReadFile.objects.filter(blob=blob).first()) is None:
        yield Hit(True, Message("It was never scanned.", "该文件未经扫描。"))
        return
    stored = [(Place.TEXT, read.text)] if read.pieces is None else read.pieces
    pieces = tuple(Piece(Place(place), text) for place, text in stored)
    unreadable = Message(**read.unreadable) if read.unreadable else None
    yield from _file_hits(ScannedFile(b"", media_type, pieces, read.has_pictures, unreadable), settings)
    if read.pieces is None and media_type != TEXT:
        yield Hit(False, _READ_BY_1_0)


def _file_hits(file: ScannedFile, settings: Outbound) -> Iterator[Hit]:
    yield from scan_pieces(file.pieces, _watchlist(settings))
    if file.unreadable:
        yield Hit(True, file.unreadable)
    if file.has_pictures:
        yield Hit(False, _PICTURES) if settings.allow_pictures else Hit(True, _NO_PICTURES)
    for place, text in file.pieces:
        if place in _REMARKS:
            yield Hit(False, _REMARKS[place], before=text, place=place)
        elif place == Place.UNREAD:
            unread = Message(
                f"Pictures or pages that OCR did not read: {text}.", f"有 {text} 张图片或页面未经 OCR 识别。"
            )
            yield Hit(False, unread)
