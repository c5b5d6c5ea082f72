"""Takes in the files of a release."""

import re

from bundle_format.payloads.release import ReleasedFile
from intranet_sync.outbound.input import visible
from intranet_sync.outbound.models import ReadFile
from intranet_sync.outbound.scan.reader import read_file
from shared.disarm.filetypes import TEXT, safe_name
from shared.disarm.settings import Disarming
from shared.home import Home

_PLAIN_TEXT_NAME = re.compile(r".+\.(csv|tsv|md|json|xml)\.txt", re.IGNORECASE)


def store_file(home: Home, name: str, data: bytes) -> ReleasedFile:
    """Keeps the bytes that would leave, with all the text in them. One that cannot be read is kept, and blocks."""
    reading = read_file(data, home.settings(Disarming))
    blob = home.blobs.put(reading.data)
    home.blobs.sync()
    unreadable = reading.unreadable.to_json() if reading.unreadable else None
    facts = {"text": "", "pieces": reading.pieces, "has_pictures": reading.has_pictures, "unreadable": unreadable}
    ReadFile.objects.update_or_create(blob=blob, defaults=facts)
    name = visible(name)[-150:] if unreadable else safe_name(visible(name), reading.media_type)
    if reading.media_type == TEXT and _PLAIN_TEXT_NAME.fullmatch(name):
        name = name.removesuffix(".txt")
    return ReleasedFile(name=name, blob=blob, size=len(reading.data), media_type=reading.media_type)
