import io
import re
from html import unescape

import openpyxl
import pytest
from PIL import Image

from intranet_sync.audit.models import AuditEntry
from intranet_sync.library import file_texts
from intranet_sync.library.models import Attachment, Source
from shared.disarm.filetypes import DOC
from tests.support.documents import docx_bytes, ofd_bytes, pdf_bytes, picture_bytes, pptx_bytes
from tests.support.library import article, deliver, stored
from tests.support.old_files import doc_bytes

URL = "https://news.example/notice"


def workbook():
    book, output = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["说明"])
    sheet = book.create_sheet("人员")
    for number in range(700):
        sheet.append([number, "滨江市第一中学高级教师职务任职资格", None])
    sheet.append([700, None, "欧阳清澜<b>"])
    sheet.row_dimensions[701].hidden = True
    book.save(output)
    return output.getvalue()


@pytest.fixture
def files(portal_home):
    attachments = {
        "名单.xlsx": workbook(),
        "通知.docx": docx_bytes("<script>甲</script>"),
        "许可.ofd": ofd_bytes("封面", "用地许可"),
        "报告.pdf": pdf_bytes(),
        "照片.png": picture_bytes(),
        "讲义.pptx": pptx_bytes("开场", "", "经费预算"),
    }
    deliver(portal_home, article(URL, "公示", "详见附件。", attachments=attachments))
    return {file.name: f"/attachments/{file.id}/" for file in Attachment.objects.all()}


def hit_for(client, words):
    page = client.get("/search/", {"q": words}).text
    [(link, label)] = re.findall(r'href="(/attachments/[^"#]*)#found">([^<]*)<', page)
    return label, client.get(unescape(link))


def test_a_hit_opens_at_its_sheet_or_page_with_the_words_marked(files, person):
    reader = person("li")
    label, sheet = hit_for(reader, "欧阳清澜")
    assert label == "名单.xlsx · 人员"
    assert '<td>700</td><td></td><td><mark id="found">欧阳清澜</mark>&lt;b&gt;</td>' in sheet.text
    assert re.search(r"Part (\d) of \1", sheet.text)
    assert "default-src 'none'" in sheet["Content-Security-Policy"]
    label, page = hit_for(reader, "用地许可")
    assert label == "许可.ofd · page 2" and '<mark id="found">用地许可</mark>' in page.text
    label, slide = hit_for(reader, "经费预算")
    assert label == "讲义.pptx · page 3" and "开场" not in slide.text


def test_a_document_stays_text_and_a_pdf_has_page_pictures(files, person):
    reader = person("li")
    assert "<p>&lt;script&gt;甲&lt;/script&gt;</p>" in reader.get(files["通知.docx"] + "preview/").text
    assert f'<img src="{files["报告.pdf"]}pages/1/"' in reader.get(files["报告.pdf"] + "preview/").text
    picture = reader.get(files["报告.pdf"] + "pages/1/")
    assert Image.open(io.BytesIO(picture.content)).height == 1400
    assert reader.get(files["报告.pdf"] + "pages/1/", headers={"If-None-Match": picture["ETag"]}).status_code == 304
    for missing in (
        files["报告.pdf"] + "pages/2/",
        files["通知.docx"] + "pages/1/",
        files["报告.pdf"] + "preview/?page=9",
    ):
        assert reader.get(missing).status_code == 404


def test_a_page_picture_that_is_fetched_by_itself_is_audited(files, person):
    person("li").get(files["报告.pdf"] + "pages/1/")
    entry = AuditEntry.objects.get(action="download")
    assert entry.actor == "li" and "报告.pdf" in entry.details


def test_a_scan_that_waits_says_so_to_readers_and_operators(files, person):
    operator = person("li", "operator")
    assert "Scanned pages that wait for OCR: 1." in operator.get(stored(URL).link).text
    assert "Files waiting to be read: 1;" in operator.get("/ferry/").text


def test_a_limited_source_shows_no_preview_and_no_page(files, person):
    reader = person("li")
    tag = reader.get(files["照片.png"] + "pages/1/")["ETag"]
    Source.objects.update(limited=True)
    assert reader.get(files["照片.png"] + "preview/").status_code == 404
    assert reader.get(files["照片.png"] + "pages/1/", headers={"If-None-Match": tag}).status_code == 404
    assert person().get(files["照片.png"] + "preview/").status_code == 302


def test_an_old_word_file_that_the_backlog_has_not_reached_is_checked_before_its_download(portal_home, person):
    files = {"a": doc_bytes("甲\r"), "b": doc_bytes("乙\r")}
    deliver(portal_home, article("https://news.example/old", "通知", "详见附件。", attachments=files))
    as_stored = (doc_bytes("清单\r", template="http://outside.example/a"), doc_bytes("\x13 DDE", "AUTO a\x15\r"))
    linked, armed = rows = list(Attachment.objects.all())
    for row, data in zip(rows, as_stored, strict=True):
        row.blob = portal_home.blobs.put(data)
        row.save()
        file_texts.queue([(row.blob, DOC)])
    reader = person("li")
    taken = b"".join(reader.get(f"/attachments/{linked.id}/").streaming_content)
    assert "清单".encode("utf-16-le") in taken and "outside.example".encode("utf-16-le") not in taken
    assert reader.get(f"/attachments/{armed.id}/").status_code == 404
