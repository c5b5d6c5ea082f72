"""Every file is read, or says why it was not."""

import io
import time
from datetime import date

import pikepdf
import pytest

from bundle_format.payloads.article import Retraction
from intranet_sync.library import file_texts
from intranet_sync.library.intake import quarantine
from intranet_sync.library.models import Attachment, FileText
from intranet_sync.library.reading.files import backlog, listed_files
from intranet_sync.library.reading.search.results import search
from intranet_sync.library.upkeep.backlog import read_again, read_backlog, reading_in_background
from intranet_sync.library.visibility import Viewer
from shared.disarm.filetypes import DOC
from shared.documents.confined import DocumentReader
from tests.support.documents import docx_bytes, ofd_bytes, pdf_bytes, picture_bytes, scan_bytes, xlsx_bytes, zip_bytes
from tests.support.library import article, deliver, stored
from tests.support.old_files import doc_bytes, ppt_bytes, rtf_bytes, xls_bytes

URL = "https://news.example/notice"


def attach(home, **files):
    deliver(home, article(URL, "通知", "详见附件。", attachments=files))


def hits(words):
    return [card.file for card in search(Viewer(), f'"{words}"').cards]


def gaps():
    listed = (file for _, files in listed_files(Attachment.objects.all()) for file in files)
    return {file.attachment.name: f"{file.gap.label.en}: {file.gap.reason.en}" for file in listed if file.gap}


def scan_of(*pages):
    """A PDF of pictures, and of text where a page is given as bytes."""
    output = io.BytesIO()
    with pikepdf.new() as whole:
        for page in pages:
            with pikepdf.open(io.BytesIO(page if isinstance(page, bytes) else scan_bytes(page, kind="PDF"))) as one:
                whole.pages.extend(one.pages)
                whole.save(output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def scanned(monkeypatch):
    """Stands in for OCR where only the order of work matters, and lists the pages that were asked for."""
    asked = []

    def read_scanned(self, data, media_type, number):
        asked.append(number)
        return f"识别出的第{number + 1}页"

    monkeypatch.setattr(DocumentReader, "read_scanned", read_scanned)
    return asked


def test_each_type_is_searchable_as_soon_as_it_is_imported(portal_home):
    makers = {"doc": doc_bytes, "xls": xls_bytes, "ppt": ppt_bytes, "rtf": rtf_bytes, "ofd": ofd_bytes}
    words = dict(zip(makers, ("沙袋清单\r", "值班名册", "培训讲义", "聘用合同", "用地许可"), strict=True))
    attach(portal_home, **{kind: make(words[kind]) for kind, make in makers.items()})
    assert [hit.name for text in words.values() for hit in hits(text.strip())] == [
        *("doc.doc", "xls.xls", "ppt.ppt", "rtf.docx", "ofd.ofd")
    ]
    assert not gaps() and not backlog().files


@pytest.mark.slow
def test_a_list_of_50_000_rows_is_searchable_to_its_end(portal_home):
    rows = "".join(
        f"{number}\t滨江市第{number % 90}中学\t高级教师职务任职资格评审通过人员，公示期内无异议的予以确认\n"
        for number in range(50_000)
    )
    assert len(rows) > 2_000_000
    attach(portal_home, **{"名单.txt": (rows + "末行\t欧阳清澜").encode()})
    assert [hit.name for hit in hits("欧阳清澜")] == ["名单.txt"]


def test_a_cut_is_marked_and_the_rest_is_read_after_the_limit_is_raised(portal_home):
    portal_home.write_settings("attachments", {"max_characters": 1000})
    attach(
        portal_home, **{"a.xlsx": xlsx_bytes(*[["一二三四五六七八九十"]] * 200, ["欧阳清澜"]), "b.docx": docx_bytes()}
    )
    assert gaps() == {
        "a.xlsx": "Read in part: Only its first 1,000 characters were read.",
        "b.docx": "Not read: No words were found in it.",
    }
    portal_home.write_settings("attachments", {"max_characters": 10_000})
    assert read_again() == 1
    read_backlog(portal_home)
    assert [hit.sheet for hit in hits("欧阳清澜")] == ["Sheet"] and "a.xlsx" not in gaps()


def test_a_file_that_passes_the_check_but_not_its_reader_says_so(portal_home):
    attach(portal_home, **{"a.ofd": zip_bytes({"OFD.xml": "<OFD/>"})})
    assert gaps()["a.ofd"].startswith("Not read: It is damaged")


@pytest.mark.slow
def test_a_photographed_notice_is_read_after_the_import_and_gets_its_facts(portal_home):
    head = scan_bytes("滨江市水利局文件", "滨水发〔2024〕12号", "关于开展防汛检查的通知", size=(480, 320))
    foot = scan_bytes("请于2024年3月20日前报送材料。", "滨江市水利局", "2024年3月4日", size=(480, 320))
    deliver(portal_home, article(URL, "关于开展防汛检查的通知", pictures=[head, foot]))
    assert backlog().files == 2 and not hits("报送材料")
    read_backlog(portal_home)
    assert [hit.machine_read for hit in hits("报送材料")] == [True]
    notice = stored(URL)
    assert (notice.document_number, notice.issuers) == ("滨水发〔2024〕12号", ["滨江市水利局"])
    assert [deadline.date for deadline in notice.deadlines.all()] == [date(2024, 3, 20)]


def test_the_pictures_of_a_long_article_are_not_read(portal_home):
    deliver(portal_home, article(URL, "Bridge opens", "The bridge is open. " * 30, pictures=[picture_bytes()]))
    assert not FileText.objects.exists()


def test_a_scan_goes_on_where_it_stopped_and_is_never_read_twice(portal_home, scanned):
    files = {"a.pdf": scan_of("甲", pdf_bytes(), "乙", "丙")}
    attach(portal_home, **files)
    assert gaps() == {"a.pdf": "Read in part: Scanned pages that wait for OCR: 3."}

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_backlog(portal_home, interrupt)
    assert backlog().scanned_pages == 2
    read_backlog(portal_home)
    deliver(portal_home, article(URL, "通知（更正）", attachments=files), article(URL + "2", "转载", attachments=files))
    read_backlog(portal_home)
    assert scanned == [0, 2, 3]
    assert [(hit.page, hit.machine_read) for hit in hits("第4页")] == [(4, True)] * 2


def test_pages_past_the_limit_are_counted_beside_the_name(portal_home, scanned):
    portal_home.write_settings("attachments", {"max_scanned_pages": 1})
    attach(portal_home, **{"a.pdf": scan_of("甲", "乙", "丙")})
    read_backlog(portal_home)
    assert gaps() == {"a.pdf": "Read in part: Scanned pages not read: 2. OCR reads at most 1 pages of a file."}


def test_a_running_portal_takes_the_backlog_over(portal_home, scanned):
    attach(portal_home, **{"a.png": picture_bytes()})
    with reading_in_background(portal_home):
        deadline = time.monotonic() + 120
        while backlog().files and time.monotonic() < deadline:
            time.sleep(0.05)
        assert hits("第1页") and not read_backlog(portal_home)


def test_a_released_archive_is_read_and_keeps_its_name(portal_home, person):
    attach(portal_home, **{"forms.zip": zip_bytes({"表.docx": docx_bytes("报名须知"), "a.exe": b"MZ"})})
    quarantine.release(portal_home, quarantine.held().get().id)
    read_backlog(portal_home)
    assert [(hit.name, hit.sheet) for hit in hits("报名须知")] == [("forms.zip", "表.docx")]
    assert gaps()["forms.zip"].startswith("Read in part: Of its files, 1 ")
    download = person("li").get(f"/attachments/{Attachment.objects.get().id}/")
    download.close()
    assert 'filename="forms.zip"' in download["Content-Disposition"]


def test_old_word_files_already_in_the_library_lose_their_links_or_are_held(portal_home):
    attach(portal_home, a=doc_bytes("甲\r"), b=doc_bytes("乙\r"))
    as_stored = (doc_bytes("沙袋清单\r", template="http://outside.example/a"), doc_bytes("\x13 DDE", "AUTO a\x15\r"))
    for row, data in zip(Attachment.objects.all(), as_stored, strict=True):
        row.blob = portal_home.blobs.put(data)
        row.save()
        file_texts.queue([(row.blob, DOC)])
    read_backlog(portal_home)
    linked, armed = Attachment.objects.all()
    assert "outside.example".encode("utf-16-le") not in portal_home.blobs.get(linked.blob) and linked.note
    assert [hit.name for hit in hits("沙袋清单")] == ["a.doc"]
    assert not armed.blob and quarantine.held().get().name == "b.doc"


def test_the_text_goes_with_the_last_article_that_has_the_file(portal_home):
    attach(portal_home, a=docx_bytes("沙袋清单"))
    attach(portal_home)
    assert FileText.objects.exists(), "the earlier revision still has the file"
    deliver(portal_home, Retraction(url=URL))
    assert not FileText.objects.exists()
