"""The scan for sensitive content, in text and in files."""

import base64
import io
import zipfile
from urllib.parse import quote

import pikepdf
import pytest
from PIL import Image, PngImagePlugin

from intranet_sync.outbound.scan.contents import read_contents
from intranet_sync.outbound.scan.hits import Piece, Place
from intranet_sync.outbound.scan.reader import read_file
from intranet_sync.outbound.scan.text import Watchlist, scan_pieces
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Unsafe
from tests.support.documents import docx_bytes, pdf_bytes, picture_bytes, xlsx_bytes, zip_bytes

WATCHLIST = Watchlist(("蓝鲸计划", "Project Falcon", "K9"), ("corp.example", "lan", "内网.中国"), ("zhang.wei", "张伟"))
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def scan_text(text, watchlist):
    pieces = [Piece(Place.TEXT, text)] if isinstance(text, str) else text.pieces
    return [hit.reason for hit in scan_pieces(pieces, watchlist)]


def found_in(text):
    """In a text, or in a file's contents."""
    return " ".join(reason.en for reason in scan_text(text, WATCHLIST))


@pytest.mark.parametrize(
    ("reason", "texts"),
    {
        "marking": [
            "绝密",
            "机密★1年",
            "機 密",
            "【内部】通知",
            "密级：内部",
            "【秘密】通知",
            "机密_报告.docx",
            "TOP SECRET",
            "a\nConfidential\nb",
        ],
        "identity": [
            "身份证11010519491231002X。",
            "110105 19491231 002x",
            "110105491231002",
            "１１０１０５１９４９１２３１００２Ｘ",
            "1.110105194912310000",
            "1.1010519491231E+17",
            "?id=11010519491231002X",
        ],
        "bank": [
            "4111111111111111",
            "卡号 4111 1111 1111 1111 请查收",
            "2024 4111-1111-1111-1111",
            "3782 822463 10005",
        ],
        "sensitive": [
            "藍鯨計劃",
            "蓝 鲸\u200b计-划",
            "PROJECTFALCON2",
            "project+falcon",
            "the k9 unit",
            quote(quote("蓝鲸计划")),
            quote("蓝鲸计划", encoding="gbk"),
            "&#34013;鲸计划",
            "藍 鯨 計 畫",
            "蓝\u3164鲸计划",
            "?q=%u84DD%u9CB8%u8BA1%u5212",
            quote("藍鯨計劃", encoding="big5"),
        ],
        "inside domain": [
            "OA.Corp.Example",
            "a@corp.example",
            "?r=oa%2Ecorp%2Eexample",
            "db.lan",
            "https://a.example/go/" + quote(base64.b64encode(b"http://oa.corp.example/")),
            "内网.中国".encode("idna").decode(),
        ],
        "user name": ["https://a.example/?u=Zhang.Wei", "张伟的订阅", "zhangwei", "?u=zhangwei2024"],
    }.items(),
)
def test_what_must_not_leave_is_found_however_it_is_spelled(reason, texts):
    assert [text for text in texts if reason not in found_in(text)] == []


def test_everyday_text_passes():
    texts = [
        "商业秘密保护条例",
        "手机密码与司机密切相关",
        "The secret of good bread is confidential to the baker.",
        "Secretary",
        "4111111111111112",
        "电话 13800138000，2024-03-05 至 2024-03-09",
        "0.4111111111111111",
        "41 11 11 11 11 11 11 11",
        "mycorp.example has a plan for a LAN",
        "k90 and zhang.weiming",
    ]
    assert {text: found_in(text) for text in texts if found_in(text)} == {}


@pytest.mark.parametrize(
    ("watchlist", "text"),
    [
        (Watchlist(terms=("乾坤行动",)), "乾 坤 行 动"),
        (Watchlist(terms=("子乾",)), "子乾坤"),
        (Watchlist(terms=("长城工程",)), "\u2ed3城工程"),
        (Watchlist(terms=("甲项目、乙项目, 丙项目",)), "关于乙项目"),
        (Watchlist(domains=("http://oa.corp.example:8080/index",)), "https://oa.corp.example/a"),
        (Watchlist(domains=("*.a.example，b.example",)), "oa.b.example"),
    ],
)
def test_a_watchlist_works_as_operators_type_it(watchlist, text):
    assert len(scan_text(text, watchlist)) == 1


def test_a_reason_does_not_repeat_the_number():
    assert found_in("11010519491231002X") == "It holds an identity-card number (…002X)."


def word_with(name, xml):
    return zip_bytes({name: xml}, docx_bytes("Plain"))


def pdf_with_title(document):
    document.docinfo["/Title"] = "蓝鲸计划"


def pdf_with_xmp(document):
    with document.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
        metadata["dc:description"] = "蓝鲸计划"


def pdf_with_comment(document):
    comment = pikepdf.Dictionary(Subtype=pikepdf.Name.Text, Rect=[0, 0, 9, 9], Contents="蓝鲸计划")
    document.pages[0].Annots = pikepdf.Array([comment])


def pdf_with_text_off_the_page(document):
    document.pages[0].contents_add(b" BT /F1 12 Tf -900 -900 Td (Project Falcon) Tj ET")


def captioned_jpeg():
    exif = Image.Exif()
    exif[0x9C9B] = "蓝鲸计划".encode("utf-16-le")  # The title that Windows Explorer edits.
    return picture_bytes("JPEG", exif=exif)


def captioned_png():
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("Title", "蓝鲸计划", zip=True)
    return picture_bytes(pnginfo=notes)


def pdf_with_photograph(document):
    photograph = document.make_stream(captioned_jpeg(), Subtype=pikepdf.Name.Image, Filter=pikepdf.Name.DCTDecode)
    document.pages[0].Resources.XObject = pikepdf.Dictionary(Im1=photograph)


FILES = {
    "GBK text": lambda: "蓝鲸计划\r\n".encode("gbk"),
    "Big5 text": lambda: "藍鯨計劃".encode("big5"),
    "UTF-16 text": lambda: "蓝鲸计划".encode("utf-16"),
    "markup": lambda: "<html><b>蓝鲸</b>计划</html>".encode(),
    "JSON": lambda: rb'["\u84dd\u9cb8\u8ba1\u5212"]',
    "Word text": lambda: docx_bytes("蓝鲸计划"),
    "Word properties": lambda: word_with("docProps/custom.xml", '<a><b name="蓝鲸计划"/></a>'),
    "Word deletions": lambda: word_with(
        "word/comments.xml", f"<w:p {WORD}><w:delText>蓝鲸</w:delText><w:t>甲</w:t><w:delText>计划</w:delText></w:p>"
    ),
    "XML comment": lambda: word_with("customXml/item9.xml", "<!--蓝鲸计划--><a/>"),
    "printer settings": lambda: word_with(
        "word/printerSettings/printerSettings1.bin", "Project Falcon".encode("utf-16-le")
    ),
    "Chinese printer": lambda: word_with("word/printerSettings/printerSettings1.bin", "蓝鲸计划".encode("utf-16-le")),
    "JPEG caption": lambda: word_with("word/media/1.jpg", captioned_jpeg()),
    "PNG caption": lambda: word_with("word/media/1.png", captioned_png()),
    "PDF photograph": lambda: pdf_bytes(change=pdf_with_photograph),
    "chart data": lambda: word_with("word/embeddings/chart.xlsx", xlsx_bytes(["蓝鲸计划"])),
    "Excel": lambda: xlsx_bytes(["a", "蓝鲸计划"]),
    "OFD": lambda: zip_bytes({"OFD.xml": "<OFD><TextCode>蓝鲸</TextCode><TextCode>计划</TextCode></OFD>"}),
    "archive": lambda: zip_bytes({"a/b.docx": docx_bytes("蓝鲸计划")}),
    "RTF": lambda: rb"{\rtf1\ansi Project Falcon\par}",
    "PDF text": lambda: pdf_bytes("Project Falcon"),
    "PDF title": lambda: pdf_bytes(change=pdf_with_title),
    "PDF XMP": lambda: pdf_bytes(change=pdf_with_xmp),
    "PDF comment": lambda: pdf_bytes(change=pdf_with_comment),
    "PDF beyond the edge": lambda: pdf_bytes(change=pdf_with_text_off_the_page),
}


@pytest.mark.parametrize("name", FILES)
def test_a_term_is_found_wherever_a_file_keeps_it(name):
    assert "sensitive term" in found_in(read_contents(FILES[name](), Disarming()))


@pytest.mark.parametrize(
    "make", [lambda: docx_bytes("通知"), lambda: xlsx_bytes([n / 7 for n in range(300)]), pdf_bytes, "甲,乙\n".encode]
)
def test_an_ordinary_file_passes(make):
    contents = read_contents(make(), Disarming())
    assert (found_in(contents), contents.has_pictures) == ("", False)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pdf_bytes(encryption=pikepdf.Encryption(user="a", owner="a")),
        lambda: zip_bytes({"a.txt": "a", "b.exe": b"MZ" + bytes(200)}),
        lambda: zip_bytes({"a.zip": zip_bytes({"a.txt": "a"})}),
        lambda: docx_bytes("a")[:900],
        lambda: b"a" * 5000 + b"\0\1\2",
        lambda: b"",
        lambda: b"Subject: a\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n=E8=93=9D",
        lambda: b"<w:binData>" + base64.encodebytes(picture_bytes()) + b"</w:binData>",
    ],
)
def test_a_file_that_cannot_be_read_is_refused(make):
    with pytest.raises(Unsafe):
        read_contents(make(), Disarming())


def test_an_identity_number_is_found_in_a_cell_that_excel_took_for_a_number():
    assert "identity" in found_in(read_contents(xlsx_bytes([1.1010519491231002e17]), Disarming()).text)


def test_a_list_of_hashes_is_not_taken_for_an_encoded_part():
    hashes = ("0123456789abcdef" * 4 + "\n") * 9
    assert read_contents(hashes.encode(), Disarming()).text == hashes


def test_pictures_are_noticed_alone_and_inside_documents():
    def outlines(document):
        document.pages[0].Contents = document.make_stream(b"0 0 50 50 re f")

    files = (picture_bytes(), word_with("word/media/1.png", picture_bytes()), pdf_bytes(change=outlines))
    assert all(read_contents(data, Disarming()).has_pictures for data in files)


def test_bytes_that_no_parser_reads_do_not_leave():
    for data in (pdf_bytes(), docx_bytes("a")):
        assert b"stowaway" not in read_contents(data + b"\n%stowaway", Disarming()).data
    with zipfile.ZipFile(io.BytesIO(read_contents(docx_bytes("a"), Disarming()).data)) as package:
        assert len(package.read("docProps/thumbnail.jpeg")) < 500


def test_a_reader_that_runs_out_of_time_leaves_the_file_unreadable():
    assert "more time" in read_file(b"plain", Disarming(timeout_seconds=0.001)).unreadable.en
