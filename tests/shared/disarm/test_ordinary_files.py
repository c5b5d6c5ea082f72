"""Old Office files, RTF and sealed files get in, and no link to an outside file comes with them."""

import io
import struct
import zipfile

import pikepdf
import pytest

from shared.disarm import filetypes
from shared.disarm.verdicts import SIGNATURE_BROKEN, SIGNATURE_KEPT, UNLINKED
from shared.documents.readers import read
from tests.support.documents import ofd_bytes, pdf_bytes, picture_bytes
from tests.support.old_files import atom, biff, doc_bytes, ppt_bytes, rtf_bytes, xls_bytes

TEXT = "关于报送材料的通知"
WEB, SHARE = "http://outside.example/a", r"\\outside.example\share\a"


def wide(text):
    return text.encode("utf-16-le")


def linked_book(path):
    return biff(0x1AE, struct.pack("<HHB", 1, len(path), 0) + path.encode() + b"\1\0\0A")


LINKED = {
    "template on the web": doc_bytes(TEXT + "\r", template=WEB),
    "template on a share": doc_bytes(TEXT + "\r", template=SHARE),
    "picture field": doc_bytes(f'{TEXT}\x13 INCLUDEPICTURE "{WEB}" \\d\x14\x01\x15\r'),
    "picture field in two pieces": doc_bytes(f"{TEXT}\x13 INCLUDE", f'PICTURE "{WEB}"\x15\r'),
    "link to a share": doc_bytes(f'{TEXT}\x13 HYPERLINK "{SHARE}"\x14here\x15\r'),
    "floating picture": doc_bytes(TEXT + "\r", drawings=wide(SHARE)),
    "inline picture": doc_bytes(TEXT + "\r", data=bytes(4) + b"\x44\0\x66\0" + bytes(60) + b"\x18" + WEB.encode()),
    "workbook on a share": xls_bytes(TEXT, linked_book("\x01\x01@outside.example\x03a.xls")),
    "picture in a sheet": xls_bytes(TEXT, biff(0xEB, bytes(8)), biff(0x3C, wide(WEB))),
    "picture on a slide": ppt_bytes(TEXT, atom(0xF00B, wide(WEB))),
}


@pytest.mark.parametrize("name", LINKED)
def test_an_old_office_file_loses_its_outside_links_and_keeps_its_words(disarmer, name):
    verdict = disarmer.attachment(LINKED[name])
    assert verdict.note == UNLINKED
    assert b"outside.example" not in verdict.data.replace(b"\0", b"")
    assert TEXT in read(verdict.data, verdict.media_type).text
    assert disarmer.attachment(verdict.data).data == verdict.data


PLAIN = {
    "doc": doc_bytes(f'{WEB} \x13 HYPERLINK "{WEB}"\x14{TEXT}\x15\x13 PAGE \x15\r', template="Normal.dot"),
    "doc with an address in a picture": doc_bytes(TEXT + "\r", data=b"\x89PNG tEXt " + WEB.encode()),
    "xls": xls_bytes(WEB, biff(0x1AE, struct.pack("<HH", 1, 0x401))),
    "ppt": ppt_bytes(WEB),
}


@pytest.mark.parametrize("name", PLAIN)
def test_one_with_no_such_link_is_left_as_it_is(disarmer, name):
    verdict = disarmer.attachment(PLAIN[name])
    assert (verdict.data, verdict.note) == (PLAIN[name], None)


ACTIVE = {
    "command in two pieces": (doc_bytes("\x13 DDE", "AUTO cmd\x15\r"), "field"),
    "web query": (xls_bytes(TEXT, biff(0xDC, bytes(12))), "field"),
    "slides with a storage": (ppt_bytes(TEXT, atom(0x1011, bytes(8))), "embedded"),
    "storage inside an atom": (ppt_bytes(TEXT, atom(0x400, atom(0x1011, bytes(4) + b"\x78\x9c", 0x10))), "embedded"),
    "slide that runs a program": (ppt_bytes(TEXT, atom(0xFF3, bytes(8) + b"\2" + bytes(7))), "program"),
    "OFD side file with entities": (ofd_bytes(TEXT, parts={"a.xml": '<!DOCTYPE a SYSTEM "b"><:a>'}), "damaged"),
}


@pytest.mark.parametrize("name", ACTIVE)
def test_an_active_one_is_withheld(disarmer, name):
    data, reason = ACTIVE[name]
    assert reason in disarmer.attachment(data).reason.en


def test_rtf_becomes_a_word_file_with_its_table_and_picture_and_nothing_else(disarmer):
    table = r"\trowd\cellx1000\cellx2000\intbl Sandbags\cell 500\cell\row\pard "
    picture = r"{\pict\pngblip " + picture_bytes(size=(20, 20)).hex() + "}"
    armed = r"{\*\template http://outside.example/a}{\object\objemb{\*\objdata 4d5a}}"
    rtf = rtf_bytes(TEXT, table + picture + armed)
    verdict = disarmer.attachment(rtf)
    assert read(verdict.data, filetypes.DOCX).text == f"{TEXT}\nSandbags\t500"
    assert "RTF" in verdict.note.en and "left out" in verdict.note.en
    with zipfile.ZipFile(io.BytesIO(verdict.data)) as package:
        assert "word/media/image1.png" in package.namelist()
        assert not any(b"outside.example" in package.read(name) for name in package.namelist())
    assert disarmer.attachment(verdict.data).data == verdict.data


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (r"{\headerr No. 7\par}", {"headers"}),
        (r"{\deleted\revauthdel1 100}200", {"tracked change"}),
        (r"{\v draft}", {"tracked change"}),
        (r"\headery720\viewkind1\v0 plain", set()),
    ],
)
def test_rtf_says_what_its_conversion_changed(disarmer, more, said):
    note = disarmer.attachment(rtf_bytes(TEXT, more)).note.en
    assert {words for words in ("headers", "tracked change") if words in note} == said


def test_the_headers_of_an_old_word_file_are_read():
    body, margins = TEXT + "\r", "\x03\r滨政发〔2026〕7号\r- \x13 PAGE \x141\x15 -\r滨政发〔2026〕7号\r"
    data = bytearray(doc_bytes(body, margins))
    struct.pack_into("<3I", data, data.index(b"\xec\xa5\xc1\0") + 76, len(body), 0, len(margins))
    assert read(bytes(data), filetypes.DOC).text == f"{TEXT}\n滨政发〔2026〕7号"


def test_a_sealed_ofd_with_a_side_file_of_bad_xml_keeps_every_part(disarmer):
    parts = {"Doc_0/Tags/Tag.xml": b'<:params xmlns:=""/>', "Doc_0/Signs/Sign_0/SignedValue.dat": b"0\x82\1\0"}
    verdict = disarmer.attachment(ofd_bytes(TEXT, parts=parts))
    assert verdict.note == SIGNATURE_KEPT
    with zipfile.ZipFile(io.BytesIO(verdict.data)) as package:
        assert {name: package.read(name) for name in parts} == parts


def test_a_signed_pdf_says_that_its_signature_is_broken(disarmer):
    signed = pdf_bytes(change=lambda pdf: setattr(pdf.Root, "Perms", pikepdf.Dictionary(ByteRange=[0, 1, 2, 3])))
    assert disarmer.attachment(signed).note == SIGNATURE_BROKEN
