"""A PDF is written afresh without its active parts, so that nothing hides in bytes that we did not parse."""

import io
from collections.abc import Iterator
from contextlib import closing

import pikepdf
import pypdfium2
from pikepdf import Array, Dictionary, Name, Object, Stream

from shared.disarm.filetypes import PDF
from shared.disarm.verdicts import EMBEDDED, LOCKED, SIGNATURE_BROKEN, Admitted, Unsafe
from shared.messages import Message

_ACTIVE_KEYS = ("/JS", "/JavaScript", "/AA", "/XFA", "/RichMediaContent", "/3DD", "/Movie", "/Sound")
_ACTIVE_ACTIONS = {
    *("/JavaScript", "/Launch", "/SubmitForm", "/ImportData", "/GoToR", "/GoToE"),
    *("/Rendition", "/Movie", "/Sound", "/RichMediaExecute", "/GoTo3DView"),
}
_DISARMED = Message("Scripts or launch actions were removed.", "已移除其中的脚本或启动动作。")


def disarm_pdf(data: bytes) -> Admitted:
    try:
        document = pikepdf.open(io.BytesIO(data))
    except pikepdf.PasswordError as error:
        raise Unsafe(LOCKED) from error
    with document:
        removed, signed = [], False
        for dictionary in dictionaries(document):
            signed |= "/ByteRange" in dictionary
            removed.append(_strip(dictionary))
        opening = document.Root.get("/OpenAction")
        if isinstance(opening, Dictionary) and (opening.get("/S") != Name.GoTo or "/Next" in opening):
            del document.Root["/OpenAction"]
            removed.append(True)
        output = io.BytesIO()
        document.save(output, static_id=True, fix_metadata_version=False)
    harmless = output.getvalue()
    note = _DISARMED if any(removed) else None
    if signed:
        note = note + SIGNATURE_BROKEN if note else SIGNATURE_BROKEN
    return Admitted(harmless, PDF, note=note)


def dictionaries(document: pikepdf.Pdf) -> Iterator[Object]:
    """Every one in the file: the numbered objects, and those written inside them."""
    pending: list[Object] = [document.trailer, *document.objects]
    while pending:
        found = pending.pop()
        children: list[Object] = []
        if isinstance(found, Dictionary | Stream):
            yield found
            children = [found[key] for key in list(found.keys())]
        elif isinstance(found, Array):
            children = list(found.as_list())
        pending += [child for child in children if isinstance(child, Dictionary | Array) and not child.is_indirect]


def _strip(dictionary: Object) -> bool:
    """Remove what is active, and say whether there was any."""
    keys = set(dictionary.keys())
    if "/EF" in keys:
        # Removing it might lose the real document, so an administrator decides.
        raise Unsafe(EMBEDDED)
    doomed = keys.intersection(_ACTIVE_KEYS)
    if isinstance(dictionary, Stream):
        # A stream can name an outside file as its content.
        doomed |= keys & {"/F"}
    elif _is_active_action(dictionary):
        doomed = keys
    for key in doomed:
        del dictionary[key]
    return bool(doomed)


def _is_active_action(dictionary: Object) -> bool:
    kind = dictionary.get("/S")
    if not isinstance(kind, Name):
        return False
    if kind == Name.URI:
        return not str(dictionary.get("/URI")).lower().startswith(("http://", "https://", "mailto:", "www."))
    return any(kind == Name(action) for action in _ACTIVE_ACTIONS)


def pages(data: bytes) -> Iterator[pypdfium2.PdfPage]:
    """Each is closed before the next, so that a long document takes no more memory than a page."""
    with closing(pypdfium2.PdfDocument(data)) as document:
        for page in document:
            yield page
            page.close()
