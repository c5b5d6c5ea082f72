"""The smallest files in the binary formats that no library here can write."""

import lzma
import struct
import zlib


def ole_bytes(**streams):
    """The smallest compound file: one FAT sector, one directory sector, and up to three streams of 4 KiB."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        label = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", label, len(label), kind, 1, free, right, child, start, size)

    fat, directory = [0xFFFFFFFD, end], entry("Root Entry", 5, free, 1, end, 0)
    for number, name in enumerate(streams, 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else free, free, len(fat), 4096)
        fat += [*range(len(fat) + 1, len(fat) + 8), end]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0
    )
    sectors = (header + bytes(4), struct.pack(f"<{len(fat)}I", *fat))
    body = b"".join(content.ljust(4096, b"\0") for content in streams.values())
    return b"".join(sector.ljust(512, b"\xff") for sector in sectors) + directory.ljust(512, b"\0") + body


def doc_bytes(*pieces, template="", drawings=b"", data=b""):
    """The pieces of its text lie in the stream in reverse order, as after a fast save."""
    names = b"".join(struct.pack("<H", len(name)) + name.encode("utf-16-le") for name in ["", template, *[""] * 16])
    associated = struct.pack("<3H", 0xFFFF, 18, 0) + names
    text, places = b"", []
    for piece in reversed(pieces):
        places.insert(0, 1024 + len(text))
        text += piece.encode("utf-16-le") + b"\0\0"
    firsts = [sum(map(len, pieces[:number])) for number in range(len(pieces) + 1)]
    listed = struct.pack(f"<{len(firsts)}I", *firsts) + b"".join(struct.pack("<HIH", 0, at, 0) for at in places)
    piece_table = struct.pack("<BI", 2, len(listed)) + listed
    head = bytearray(1024)
    struct.pack_into("<HH6xH", head, 0, 0xA5EC, 0xC1, 0x1204)
    struct.pack_into("<H28xH12xI72xH", head, 32, 14, 22, firsts[-1], 93)
    struct.pack_into("<4I", head, 154 + 8 * 32, 0, len(associated), len(associated), len(piece_table))
    return ole_bytes(**{"Data": data, "1Table": associated + piece_table + drawings, "WordDocument": head + text})


def biff(number, body=b""):
    return struct.pack("<HH", number, len(body)) + body


def xls_bytes(text, *records):
    """One sheet with one cell. `records` go among the workbook's own."""

    def begin(kind):
        return biff(0x809, struct.pack("<HH12x", 0x600, kind))

    def book(sheet_at):
        sheet = biff(0x85, struct.pack("<IHBB", sheet_at, 0, 2, 1) + "名单".encode("utf-16-le"))
        return begin(5) + sheet + b"".join(records) + biff(0x0A)

    cell = biff(0x204, struct.pack("<4HB", 0, 0, 0, len(text), 1) + text.encode("utf-16-le"))
    return ole_bytes(Workbook=book(len(book(0))) + begin(0x10) + cell + biff(0x0A))


def atom(number, body=b"", version=0):
    return struct.pack("<HHI", version, number, len(body)) + body


def ppt_bytes(text, *records):
    """One slide. `records` go into the document's container."""
    slide = atom(0x3F3, struct.pack("<5I", 2, 0, 1, 256, 0)) + atom(0xF9F, struct.pack("<I", 1))
    slides = atom(0xFF0, slide + atom(0xFA0, text.encode("utf-16-le")), 0xF)
    document = atom(0x3E8, slides + b"".join(records), 0xF)
    body = document + atom(0x3EE, b"", 0xF)
    directory = atom(0x1772, struct.pack("<3I", 2 << 20 | 1, 0, len(document)))
    edit = atom(0xFF5, struct.pack("<IHBB4IHH", 256, 0, 0, 3, 0, len(body), 1, 3, 1, 0))
    user = atom(0xFF6, struct.pack("<3IHHBBH", 20, 0xE391C05F, len(body + directory), 0, 0x3F4, 3, 0, 0))
    return ole_bytes(**{"Current User": user, "PowerPoint Document": body + directory + edit})


def rar_bytes(members):
    """RAR 5, stored."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(body):
        sized = number(len(body)) + body
        return struct.pack("<I", zlib.crc32(sized)) + sized

    packed = b"Rar!\x1a\x07\x01\x00" + block(b"\x01\x00\x00")
    for name, content in members.items():
        size, label = number(len(content)), number(len(name.encode())) + name.encode()
        check = struct.pack("<I", zlib.crc32(content))
        packed += block(b"\x02\x02" + size + b"\x04" + size + b"\x20" + check + b"\x00\x00" + label) + content
    return packed + block(b"\x05\x00\x00")


def seven_zip_bytes(name, content):
    """One member, packed by LZMA2."""

    def number(value):
        return b"\xff" + struct.pack("<Q", value)

    packed = lzma.compress(content, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0}])
    label = b"\0" + f"{name}\0".encode("utf-16-le")
    streams = b"\x04\x06\x00\x01\x09" + number(len(packed)) + b"\x00"
    coders = b"\x07\x0b\x01\x00\x01\x21\x21\x01\x10\x0c" + number(len(content)) + b"\x00"
    check = b"\x08\x0a\x01" + struct.pack("<I", zlib.crc32(content)) + b"\x00\x00"
    head = b"\x01" + streams + coders + check + b"\x05\x01\x11" + number(len(label)) + label + b"\x00\x00"
    start = struct.pack("<QQI", len(packed), len(head), zlib.crc32(head))
    return b"7z\xbc\xaf\x27\x1c\x00\x04" + struct.pack("<I", zlib.crc32(start)) + start + packed + head


def rtf_bytes(text, more=""):
    letters = "".join(f"\\u{struct.unpack('<h', letter.encode('utf-16-le'))[0]}?" for letter in text)
    return f"{{\\rtf1\\ansi {letters}\\par {more}}}".encode()
