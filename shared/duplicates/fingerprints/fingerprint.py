"""The keys under which a document is filed, and under which its copies look for it."""

import hashlib
import re
import struct
import zlib
from collections import Counter
from datetime import datetime
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple, Self

from shared.duplicates.fingerprints.body import Body
from shared.duplicates.fingerprints.scheme import Scheme
from shared.duplicates.fingerprints.weights import Weights
from shared.text.normalising import normalise
from shared.text.segmenting import segmenter

_PAIRED_WORDS = 6
_SKETCHED_WORDS = 16
# A date alone can use up the first few, and a trimmed copy can lack the later ones.
_FIRST_FIGURES = (4, 8)
_FIGURE = re.compile(r"\d+")

_HEAD = struct.Struct("<q8sB")
_KEY = struct.Struct("8s")
_PAIR = struct.Struct("<II")


class Fingerprint(NamedTuple):
    updated: int
    """The document's update time, from `update_mark`."""
    content_hash: bytes
    """Of its title and text exactly as they were given."""
    sketch: tuple[int, ...]
    """A short hash of each of its main keywords. It dismisses most candidates without reading their text."""
    keys: tuple[bytes, ...]
    """For the whole text, the top keywords, and then the rest. Empty for a text without keywords."""

    def pack(self) -> bytes:
        size = len(self.sketch)
        return (
            _HEAD.pack(self.updated, self.content_hash, size)
            + struct.pack(f"<{size}H", *self.sketch)
            + b"".join(self.keys)
        )

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        updated, content_hash, size = _HEAD.unpack_from(data)
        keys = data[_HEAD.size + 2 * size :]
        sketch = struct.unpack_from(f"<{size}H", data, _HEAD.size)
        return cls(updated, content_hash, sketch, struct.unpack(_KEY.format * (len(keys) // _KEY.size), keys))


class Sketch(NamedTuple):
    """The costly part of a fingerprint, which another process may make."""

    version: str
    """Of the scheme that it was made by."""
    hashes: tuple[int, ...]
    keys: tuple[bytes, ...]


def update_mark(time: datetime | None) -> int:
    return round(time.timestamp() * 1_000_000) if time else 0


def _key(kind: bytes, text: str, size: int = _KEY.size) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size, person=kind).digest()


def item_key(item: str) -> bytes:
    """Longer than the others, because nothing checks a collision away."""
    return _key(b"item", item, 12)


def content_hash(title: str, text: str) -> bytes:
    return _key(b"exact", f"{title}\0{text}")


class Fingerprinter:
    def __init__(self, scheme: Scheme, cache_folder: Path) -> None:
        self.scheme, self.version, self.folder = scheme, scheme.version, cache_folder
        self.segment = segmenter([normalise(word) for word in scheme.own_words], cache_folder)
        self._weights = Weights(scheme.fitted, cache_folder)

    def words(self, body: Body) -> list[str]:
        return self.segment(body.counted)

    def keywords(self, body: Body) -> list[str]:
        counts = Counter(self.words(body)) if self.scheme.own_words else body.counts
        return self._weights.keywords(counts, max(self.scheme.top_words, _SKETCHED_WORDS))

    def sketch(self, body: Body) -> Sketch:
        keywords = self.keywords(body)
        if not keywords:
            return Sketch(self.version, (), ())
        text = "\n".join(body.lines)
        keys = [_key(b"text", text), _key(b"keywords", " ".join(sorted(keywords[: self.scheme.top_words])))]
        # Notices from one template share their keywords. Their figures and opening tell them apart.
        if figures := [found[0] for found in islice(_FIGURE.finditer(text), max(_FIRST_FIGURES))]:
            keys += dict.fromkeys(_key(b"figures", " ".join(figures[:count])) for count in _FIRST_FIGURES)
        keys.append(_key(b"opening", body.lines[0]))
        hashes = [zlib.crc32(word.encode()) for word in keywords[:_SKETCHED_WORDS]]
        keys += [_PAIR.pack(*pair) for pair in combinations(sorted(hashes[:_PAIRED_WORDS]), 2)]
        return Sketch(self.version, tuple([value & 0xFFFF for value in hashes]), tuple(keys))
