import gzip
import io
import struct
import zipfile

import pikepdf
import pytest
from PIL import Image

from shared.disarm import filetypes
from shared.disarm.clamd import ScannerUnreachable
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Withheld
from shared.documents.readers import read
from tests.support.clamav import MARKER, running_clamd
from tests.support.documents import docx_bytes, pdf_bytes, picture_bytes, xlsx_bytes, zip_bytes
from tests.support.old_files import ole_bytes


@pytest.mark.parametrize(
    ("kind", "mode", "media_type"),
    [
        ("JPEG", "RGB", "image/jpeg"),
        ("JPEG", "CMYK", "image/jpeg"),
        ("PNG", "RGBA", "image/png"),
        ("PNG", "I;16", "image/png"),
        ("GIF", "P", "image/png"),
        ("WEBP", "RGB", "image/jpeg"),
        ("BMP", "RGB", "image/png"),
        ("TIFF", "L", "image/png"),
    ],
)
def test_a_picture_keeps_only_its_pixels(disarmer, kind, mode, media_type):
    verdict = disarmer.picture(picture_bytes(kind, mode=mode, comment=b"<?php hidden") + b"<?php hidden")
    assert (verdict.media_type, verdict.width, verdict.height) == (media_type, 400, 300)
    assert b"hidden" not in verdict.data


def test_a_tiff_of_several_pages_becomes_a_pdf_of_scans(disarmer):
    pages = [Image.new(mode, (1728, 1100)) for mode in ("1", "RGBA", "I;16")]
    fax = picture_bytes("TIFF", (1728, 1100), save_all=True, append_images=pages, dpi=(204, 98), description="hidden")
    verdict = disarmer.attachment(fax)
    assert verdict.media_type == filetypes.PDF and "TIFF" in verdict.note.zh and b"hidden" not in verdict.data
    with pikepdf.open(io.BytesIO(verdict.data)) as document:
        assert {(round(page.mediabox[2]), round(page.mediabox[3])) for page in document.pages} == {(610, 808)}
    for data, media_type in ((verdict.data, filetypes.PDF), (fax, "image/png")):
        assert [page.scanned for page in read(data, media_type).pages] == [True] * 4
    assert "several pages" in disarmer.picture(fax).reason.en
    assert disarmer.attachment(picture_bytes("TIFF", (400, 300), dpi=(200, 100))).height == 600


def test_a_photo_is_turned_upright_and_loses_its_exif(disarmer):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "hidden"
    verdict = disarmer.picture(picture_bytes("JPEG", exif=exif))
    assert (verdict.width, verdict.height) == (300, 400)
    assert b"hidden" not in verdict.data


def test_a_wide_picture_is_scaled_and_a_huge_one_withheld(disarmer):
    assert disarmer.picture(picture_bytes(size=(2000, 100))).height == 50
    assert "megapixels" in disarmer.picture(picture_bytes(size=(3000, 2000), mode="1")).reason.en


@pytest.mark.parametrize("data", [b"", b"<svg onload='x()'/>", pdf_bytes(), picture_bytes()[:200]], ids=len)
def test_what_is_no_picture_is_withheld(disarmer, data):
    assert isinstance(disarmer.picture(data), Withheld)


def words(verdict):
    return read(verdict.data, verdict.media_type).text


def test_a_plain_pdf_gives_its_text(disarmer):
    verdict = disarmer.attachment(pdf_bytes("Rates held") + b"hidden tail")
    assert (verdict.media_type, words(verdict), verdict.note) == (filetypes.PDF, "Rates held", None)
    assert b"hidden tail" not in verdict.data


def action(kind, **more):
    return pikepdf.Dictionary(S=pikepdf.Name(f"/{kind}"), **more)


def link(document, target):
    document.pages[0].Annots = [pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[0, 0, 9, 9], A=target)]


@pytest.mark.parametrize(
    "arm",
    [
        lambda pdf: setattr(pdf.Root, "OpenAction", action("JavaScript", JS="payload()")),
        lambda pdf: setattr(pdf.Root, "OpenAction", action("URI", URI="http://payload.example/")),
        lambda pdf: setattr(pdf.pages[0], "AA", pikepdf.Dictionary(O=action("Launch", F="payload"))),
        lambda pdf: link(pdf, action("GoTo", Next=pdf.make_indirect(action("Launch", F="payload")))),
        lambda pdf: link(pdf, action("URI", URI="file:///payload")),
    ],
)
def test_an_active_pdf_is_made_harmless(disarmer, arm):
    verdict = disarmer.attachment(pdf_bytes(change=arm))
    assert verdict.note and words(verdict) == "Quarterly report"
    with pikepdf.open(io.BytesIO(verdict.data)) as pdf:
        assert not any("payload" in repr(each) for each in pdf.objects)


def test_office_files_give_their_text(disarmer):
    assert disarmer.attachment(docx_bytes("关于调整利率的通知", "正文")).text == "关于调整利率的通知\n正文"
    assert "北京\t3.5" in words(disarmer.attachment(xlsx_bytes(["北京", 3.5])))
    page = '<Page xmlns="http://www.ofdspec.org/2016"><TextCode>电子</TextCode><TextCode>公文</TextCode></Page>'
    verdict = disarmer.attachment(zip_bytes({"OFD.xml": "<OFD/>", "Doc_0/Pages/Page_0/Content.xml": page}))
    assert (verdict.media_type, verdict.text) == (filetypes.OFD, "电子公文")


def test_a_remote_template_is_cut_out(disarmer):
    relation = '<Relationship Type="x/attachedTemplate" Target="http://a.example/t.dotm" TargetMode="External"/>'
    armed = zip_bytes({"word/_rels/settings.xml.rels": f"<Relationships>{relation}</Relationships>"}, docx_bytes("a"))
    verdict = disarmer.attachment(armed)
    assert verdict.note
    assert b"a.example" not in zipfile.ZipFile(io.BytesIO(verdict.data)).read("word/_rels/settings.xml.rels")


def test_plain_old_word_and_excel_files_pass(disarmer):
    assert disarmer.attachment(ole_bytes(WordDocument=b"")).media_type == filetypes.DOC
    assert disarmer.attachment(ole_bytes(Workbook=b"")).media_type == filetypes.XLS


SPLIT_FIELD = "<document><instrText>DD</instrText><instrText>EAUTO cmd</instrText></document>"
BEGIN, SEPARATE, END = (f'<fldChar fldCharType="{mark}"/>' for mark in ("begin", "separate", "end"))
DISGUISED = '<Types><Override PartName="/word/%61.png" ContentType="application/x.header+xml"/></Types>'


def field(*parts):
    return BEGIN + "".join(part if "<" in part else f"<instrText>{part}</instrText>" for part in parts) + END


def with_fields(*fields):
    return zip_bytes({"word/document.xml": f"<document>{''.join(fields)}</document>"})


def test_ordinary_fields_pass_and_a_linked_picture_loses_its_address(disarmer):
    contents = field("TOC", SEPARATE, field('HYPERLINK "http://a.example/link"'), field("=", field("PAGE"), "-1"))
    assert disarmer.attachment(with_fields(contents)).note is None
    linked = field("INCLUDE", 'PICTURE "http://b.example/a.png"', SEPARATE, field('IMPORT "//b.example/a"'))
    verdict = disarmer.attachment(with_fields(linked, '<fldSimple instr="includepicture http://b.example/"/>'))
    assert verdict.note
    assert b"b.example" not in zipfile.ZipFile(io.BytesIO(verdict.data)).read("word/document.xml")


REFUSED = {
    "docx with DDE after an open quote": (with_fields(field('REF "'), field('DDEAUTO cmd "/c a"')), "field"),
    "docx with a computed field": (with_fields(field("DD", field("REF rest"), " cmd")), "field"),
    "docx with XML named as a picture": (
        zip_bytes({"[Content_Types].xml": DISGUISED, "word/a.png": SPLIT_FIELD}, with_fields()),
        "field",
    ),
    "doc with a link field": (ole_bytes(WordDocument=bytes(64) + b"\x13 LINK Excel.Sheet"), "field"),
    "program": (b"MZ\x90\0" + pdf_bytes(), "program"),
    "zip": (zip_bytes({"notice.pdf": pdf_bytes()}), "archive"),
    "gzip": (gzip.compress(b"a", mtime=0), "archive"),
    "unknown": (bytes(range(256)), "type"),
    "docx with macros": (zip_bytes({"word/vbaProject.bin": b"x"}, docx_bytes()), "macros"),
    "docx with an object": (zip_bytes({"word/embeddings/oleObject1.bin": b"x"}, docx_bytes()), "embedded"),
    "docx with a program": (zip_bytes({"word/media/a.png": b"MZ\x90"}, docx_bytes()), "embedded"),
    "docx with DDE": (zip_bytes({"word/document.xml": SPLIT_FIELD}, docx_bytes()), "field"),
    "docx with entities": (zip_bytes({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "damaged"),
    "doc with macros": (ole_bytes(WordDocument=b"", Macros=b""), "macros"),
    "xls with a macro sheet": (ole_bytes(Workbook=struct.pack("<HHIBB", 0x85, 6, 0, 0, 1)), "macros"),
    "pdf with a file": (pdf_bytes(change=lambda pdf: pdf.attachments.__setitem__("a.exe", b"MZ")), "embedded"),
    "locked pdf": (pdf_bytes(encryption=pikepdf.Encryption(user="a", owner="b")), "password"),
    "broken pdf": (b"%PDF-1.7 and no more", "damaged"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_dangerous_file_is_withheld_with_its_reason(disarmer, name):
    data, reason = REFUSED[name]
    assert reason in disarmer.attachment(data).reason.en


def test_text_and_disguised_web_pages_become_plain_text(disarmer):
    assert disarmer.attachment("名单\r\n镕喆".encode("gbk")).text == "名单\n镕喆"
    assert disarmer.attachment("<html><script>x()</script><p>名单</p>".encode()).data == "名单".encode("utf-8-sig")


def test_the_name_follows_the_real_type():
    assert filetypes.safe_name("通知.wps", filetypes.DOC) == "通知.wps"
    assert filetypes.safe_name("../run.bat", filetypes.TEXT) == "_run.bat.txt"


def test_a_file_over_the_time_cap_costs_only_itself():
    slow = picture_bytes(size=(6000, 6000), mode="1")
    with Disarmer(Disarming(timeout_seconds=0.01)) as hurried:
        assert "time or memory" in hurried.picture(slow).reason.en
        assert "time or memory" in hurried.picture(slow).reason.en


def test_a_file_over_the_memory_cap_costs_only_itself():
    output = io.BytesIO()
    Image.new("1", (20_000, 20_000)).save(output, "PNG")
    with Disarmer(Disarming(memory_megabytes=300, max_megapixels=1000)) as cramped:
        assert "time or memory" in cramped.picture(output.getvalue()).reason.en
        assert isinstance(cramped.picture(picture_bytes()), Admitted)


def test_clamav_decides_and_nothing_passes_without_it(tmp_path):
    with running_clamd(tmp_path) as address, Disarmer(Disarming(clamd=address)) as scanning:
        assert isinstance(scanning.attachment(b"clean"), Admitted)
        assert "Gapferry.Test" in scanning.attachment(b"notice " + MARKER).reason.en
        assert "too big" in scanning.attachment(b"a" * (1 << 20) + b"b").reason.en
    with pytest.raises(ScannerUnreachable):
        scanning.attachment(b"clean")
