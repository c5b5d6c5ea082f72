from lxml import html

from tests.support.documents import docx_bytes, picture_bytes
from tests.support.library import article, deliver, revision, stored
from tests.support.portal import texts
from tests.support.shelf import BRIDGE, url


def test_the_words_and_files_of_an_earlier_revision_can_be_reached(portal_home, person):
    first = revision("通车", BRIDGE, pictures=[picture_bytes()], attachments={"旧表.docx": docx_bytes("碳中和")})
    deliver(portal_home, article(url("a"), "通车", BRIDGE.replace("斜拉", "悬索"), earlier=[first]))
    reader = person("li")
    for word in ("斜拉", "碳中和"):
        assert texts(reader.get(f"/search/?q={word}"), "//p[@class='snippet']//mark") == [word]
    page = html.fromstring(reader.get(f"{stored(url('a')).link}revisions/?number=1").text)
    files = page.xpath("//article//img/@src | //article//li/a/@href")
    assert [bool(b"".join(reader.get(link).streaming_content)) for link in files] == [True, True]
    assert "In an earlier revision" in reader.get("/search/?q=斜拉").text
