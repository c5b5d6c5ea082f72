"""The three verdicts on whole files, the approver's review, and what is taken out of a file before it leaves."""

import io
import json
import zipfile

import docx
import openpyxl
import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageFont

from intranet_sync.outbound.models import Submission
from intranet_sync.outbound.scan.contents import read_contents
from intranet_sync.outbound.screening import screen_files
from shared.disarm.settings import Disarming
from tests.support.documents import docx_bytes, pdf_bytes, picture_bytes, xlsx_bytes, zip_bytes
from tests.support.outbound import fields_of
from tests.support.portal import texts

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
ACCOUNT = "CORP\\zhangsan"


def saved(document):
    document.save(output := io.BytesIO())
    return output.getvalue()


def word(*runs, header="", comment="", **properties):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for run in runs or ["下季度工作安排"]:
        paragraph.add_run(run)
    document.sections[0].header.paragraphs[0].text = header
    if comment:
        document.add_comment(paragraph.runs, comment, author=ACCOUNT, initials="ZS")
    for name, value in properties.items():
        setattr(document.core_properties, name, value)
    return saved(document)


def tracked():
    body = (
        f'<w:document {WORD}><w:body><w:p><w:r><w:t>预算为</w:t></w:r><w:del w:id="1" w:author="{ACCOUNT}">'
        "<w:r><w:delText>九百万</w:delText></w:r></w:del>"
        "</w:p></w:body></w:document>"
    )
    return zip_bytes({"word/document.xml": body}, docx_bytes("a"))


def sheet(footer=""):
    workbook = openpyxl.Workbook()
    workbook.active.oddFooter.right.text, workbook.properties.lastModifiedBy = footer, ACCOUNT
    workbook.active["A1"] = "合计"
    return saved(workbook)


def stamped(document):
    stamp = pikepdf.Dictionary(Subtype=pikepdf.Name.Stamp, Name=pikepdf.Name.Confidential, Rect=[0, 0, 9, 9], T=ACCOUNT)
    document.pages[0].Annots = pikepdf.Array([stamp])
    with document.open_metadata(set_pikepdf_as_editor=False) as metadata:
        metadata["dc:creator"] = [ACCOUNT]


def lettered(text, kind):
    picture = Image.new("RGB", (640, 160), "white")
    ImageDraw.Draw(picture).text((40, 50), text, "black", ImageFont.load_default(48))
    picture.save(output := io.BytesIO(), kind)
    return output.getvalue()


def verdicts(home, folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return dict(zip(files, screen_files(home, [folder / name for name in files]), strict=True))


def test_a_marking_is_judged_by_its_place_in_a_file(portal_home, tmp_path):
    watermark = f'<w:hdr {WORD} xmlns:v="urn:schemas-microsoft-com:vml"><v:textpath string="内部资料"/></w:hdr>'
    files = {
        "blocked 1.docx": word(header="密级：工作秘密"),
        "blocked 2.docx": word(header="Confidential - do not distribute"),
        "blocked 3.docx": word("核心", "商", "密"),
        "blocked 4.docx": word(category="秘密"),
        "blocked 5.docx": zip_bytes({"word/header9.xml": watermark}, word()),
        "blocked 6.xlsx": sheet("机密"),
        "blocked 7.pdf": pdf_bytes(change=stamped),
        "blocked 8.zip": zip_bytes({"材料/a.docx": word(header="内部")}),
        "blocked 9.html": "<p>秘密</p><p>各单位：</p>".encode("gbk"),
        "blocked_机密.txt": b"Plain",
        "review 1.docx": word(comment="这个数先别报"),
        "review 2.docx": tracked(),
        "review 3.xlsx": xlsx_bytes(["姓名", "手机"], ["张三", 13912345678]),
        "clear 1.docx": word(
            "杜", "绝密", "集人群聚集", header="项目编号：110108202612250001", last_modified_by=ACCOUNT
        ),
        "clear 2.xlsx": sheet("第 &P 页"),
        "clear 3.zip": zip_bytes({"a.pdf": pdf_bytes(), "b.txt": "通知"}),
    }
    found = verdicts(portal_home, tmp_path, files)
    assert {name: one.hits for name, one in found.items() if not name.startswith(one.verdict)} == {}
    assert next(screen_files(portal_home, [tmp_path / "absent"])).verdict == "blocked"


@pytest.mark.slow
def test_pictures_and_scanned_pages_are_read_for_markings(portal_home, tmp_path):
    portal_home.write_settings("outbound", {"allow_pictures": True})
    files = {
        "blocked.png": lettered("TOP SECRET", "PNG"),
        "blocked.pdf": lettered("CONFIDENTIAL", "PDF"),
        "blocked.docx": zip_bytes({"word/media/1.png": lettered("Internal use only", "PNG")}, word()),
        "review.png": lettered("Harbour map", "PNG"),
    }
    found = verdicts(portal_home, tmp_path, files)
    assert {name: one.hits for name, one in found.items() if not name.startswith(one.verdict)} == {}


def unpacked(data):
    if data.startswith(b"%PDF"):
        with pikepdf.open(io.BytesIO(data)) as document:
            document.save(output := io.BytesIO(), qdf=True, fix_metadata_version=False)
        return output.getvalue()
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [package.read(name) for name in package.namelist()]
    return b"".join(unpacked(part) if part.startswith(b"PK") else part for part in parts)


def photograph():
    exif = Image.Exif()
    exif[0x013B] = ACCOUNT
    return picture_bytes("JPEG", exif=exif)


@pytest.mark.parametrize(
    "make",
    [
        lambda: word(comment="请核对", author=ACCOUNT, last_modified_by=ACCOUNT),
        tracked,
        sheet,
        lambda: pdf_bytes(change=stamped),
        lambda: zip_bytes({"word/media/1.jpg": photograph()}, word()),
        lambda: zip_bytes(
            {"docProps/custom.xml": f'<a><property name="_AuthorEmail"><b>{ACCOUNT}</b></property></a>'}, word()
        ),
        lambda: zip_bytes({"OFD.xml": f"<OFD><DocInfo><Author>{ACCOUNT}</Author></DocInfo></OFD>"}),
        lambda: zip_bytes({"a.xlsx": sheet()}),
    ],
)
def test_a_file_leaves_without_its_authors(make):
    assert b"zhangsan" in unpacked(make())
    assert b"zhangsan" not in unpacked(read_contents(make(), Disarming()).data)


def test_a_file_without_its_authors_still_opens_with_its_comment_and_picture():
    leaving = read_contents(zip_bytes({"word/media/1.jpg": photograph()}, word(comment="请核对")), Disarming()).data
    assert [comment.text for comment in docx.Document(io.BytesIO(leaving)).comments] == ["请核对"]
    with zipfile.ZipFile(io.BytesIO(leaving)) as package:
        assert Image.open(package.open("word/media/1.jpg")).tobytes() == Image.open(io.BytesIO(photograph())).tobytes()


def test_a_photograph_in_a_pdf_loses_its_author_and_keeps_its_pixels():
    Image.open(io.BytesIO(photograph())).save(plain := io.BytesIO(), "PDF")
    with pikepdf.open(plain) as document:
        [image] = document.pages[0].get_images().values()
        image.write(photograph(), filter=pikepdf.Name.DCTDecode)
        leaving = read_contents(saved(document), Disarming()).data
    with pikepdf.open(io.BytesIO(leaving)) as document:
        [image] = document.pages[0].get_images().values()
        assert pikepdf.PdfImage(image).as_pil_image().tobytes() == Image.open(io.BytesIO(photograph())).tobytes()
    assert b"zhangsan" not in leaving


def test_each_passage_is_cleared_with_its_own_audited_reason(circle, reader, approver):
    link = reader.release("请把退款汇至 4111111111111111 为盼", files={"预算.docx": tracked()})
    page = approver.get(link)
    assert texts(page, "//blockquote") == ["请把退款汇至 4111111111111111 为盼", "[−] 九百万"]
    first, second = (name for name in fields_of(page) if name.startswith("clear-"))
    partly = approver.post(
        f"/approvals/{link.split('/')[2]}/", **{**fields_of(page), "decision": "approve", first: "对公账户"}
    )
    assert fields_of(partly)[first] == ["对公账户"]
    assert reader.standing(link) == "Awaiting approval"
    assert b"4111" not in circle.out()

    approver.decide(link, **{first: "对公账户", second: "已公布的数字"})
    cleared = [details for outcome, details in circle.portal.audited("release") if outcome == "passage cleared"]
    assert [details["reason"] for details in cleared] == ["对公账户", "已公布的数字"]
    assert "4111111111111111" not in json.dumps(cleared)
    assert b"4111111111111111" in circle.out()


def test_a_passage_that_nobody_cleared_is_held_back_at_export(circle, reader, approver):
    link = reader.release("本文件属于工作秘密，请妥善处理有关事宜。")
    approver.decide(link, **{name: "旧模板" for name in fields_of(approver.get(link)) if name.startswith("clear-")})
    assert reader.standing(link) == "Waiting for the ferry"
    Submission.objects.update(cleared={})
    assert "工作秘密".encode() not in circle.out()
    assert "No approver has cleared" in reader.reasons(link)


def test_the_form_gives_its_owner_the_verdict_before_submission(reader, approver):
    page = reader.fill("/releases/new/", title="通知", note="内部资料", grade="public", authorised="on", scan="1")
    assert (page.redirect_chain[-1][0].endswith("/edit/"), texts(page, "//*[@id='verdict']")) == (True, ["Blocked"])
    page = reader.fill(page.redirect_chain[-1][0], note="会议通知", authorised="on", scan="1")
    assert texts(page, "//*[@id='verdict']") == ["Clear"]
    assert texts(approver.get("/approvals/"), "//tbody/tr") == []


@pytest.mark.parametrize(
    ("state", "meanwhile", "at_last"), [("paused", "Pausing", "Paused"), ("ended", "Ending", "Ended")]
)
def test_a_subscription_stopped_while_on_the_stick_says_so_until_the_outside_confirms(
    circle, reader, approver, state, meanwhile, at_last
):
    link = reader.subscribe(all_terms="风电", alert="on")
    approver.decide(link)
    on_its_way = circle.portal.export()
    reader.post(link + "state/", state=state)
    assert (reader.standing(link), "next return bundle" in reader.reasons(link)) == (meanwhile, True)
    circle.agent.take(on_its_way)
    circle.gather()
    circle.back()
    circle.out()
    assert (reader.standing(link), "is on the stick" in reader.reasons(link)) == (meanwhile, True)
    circle.gather()
    circle.back()
    assert (reader.standing(link), reader.reasons(link)) == (at_last, "")


def test_a_subscription_that_never_left_stops_at_once_and_one_that_stays_inside_says_why(reader, approver):
    approver.decide(link := reader.subscribe(all_terms="风电", alert="on"))
    reader.post(link + "state/", state="paused")
    assert reader.standing(link) == "Paused"
    assert "asks nothing of the outside" in reader.reasons(reader.subscribe(all_terms="风电"))
    assert "has not authorised" in reader.reasons(reader.subscribe(all_terms="风电", alert="on", authorised=None))
