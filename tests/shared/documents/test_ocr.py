import io

import pytest
from PIL import Image

from shared.disarm import filetypes
from shared.disarm.settings import Disarming
from shared.disarm.tiff import disarm_tiff
from shared.documents import ocr, readers
from tests.support.documents import pdf_bytes, scan_bytes

pytestmark = pytest.mark.slow
LINES = ("关于开展防汛检查的通知", "请各单位按时报送材料", "Flood inspection")


def test_a_pdf_page_without_text_is_read_in_both_languages():
    scan = scan_bytes(*LINES, kind="PDF")
    assert [page.scanned for page in readers.read(scan, filetypes.PDF).pages] == [True]
    assert [page.scanned for page in readers.read(pdf_bytes(), filetypes.PDF).pages] == [False]
    assert readers.read_scanned(scan, filetypes.PDF, 0).splitlines() == list(LINES)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_lay_turned_on_the_scanner_is_read_in_order(degrees):
    picture = Image.open(io.BytesIO(scan_bytes(*LINES, size=(320, 160)))).rotate(degrees, expand=True)
    assert ocr.recognise(picture).splitlines() == list(LINES)


def test_a_line_across_two_strips_of_a_long_poster_is_read_once():
    poster = scan_bytes(*LINES, size=(320, 2500), top=1140)
    assert readers.read_scanned(poster, "image/png", 0).splitlines() == list(LINES)


def test_each_page_of_a_fax_is_read():
    first, second = (Image.open(io.BytesIO(scan_bytes(line))).convert("1", dither=0) for line in LINES[:2])
    first.save(fax := io.BytesIO(), "TIFF", save_all=True, append_images=[second], compression="group4")
    carried = disarm_tiff(fax.getvalue(), Disarming()).data
    assert readers.read_scanned(carried, filetypes.PDF, 1) == LINES[1]


def test_a_blank_picture_has_no_words():
    assert ocr.recognise(Image.new("RGB", (64, 64), "white")) == ""
