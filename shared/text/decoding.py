"""Bytes become text here, each kind by one library call. None fails: a damaged character becomes U+FFFD."""

OFFICE_ENCODINGS = ("utf-8", "gb18030", "big5hkscs")
"""For the searches that try every spelling on purpose: the outbound scan's, and the masking of secrets."""

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")


def decode_served(data: bytes, content_type: str = "", url: str = "") -> tuple[str, str]:
    """The encoding and the text of what came with HTTP or MIME headers, as a browser reads it."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, data, url=url or None)


def decode_saved(data: bytes) -> str:
    """What Notepad or Excel saves in the office, with line ends turned into LF.

    A password or a setting may hold a single Chinese word, which is too little to tell GBK from Big5 or Latin.
    """
    return _detected(data, (*_UNICODE, "gb18030"), "gb18030")


def decode_foreign(data: bytes) -> str:
    """A file that was saved elsewhere, such as an attachment or a page, with line ends turned into LF.

    Each further encoding would be taken for more short files in GBK, and for more with one damaged character.
    """
    return _detected(data, (*_UNICODE, "gb18030", "big5hkscs", "cp932", "cp949", "cp1252"), "utf-8")


def _detected(data: bytes, among: tuple[str, ...], otherwise: str) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding=otherwise, compat_names=False
    )
    text = data.decode(found["encoding"] or otherwise, "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
