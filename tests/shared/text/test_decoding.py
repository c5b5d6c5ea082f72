import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.extraction.decoding import decode
from extranet_agent.html import parsing

SIMPLIFIED = "关于在河湾市新建三座步行桥的通知，自发布之日起施行。"
TRADITIONAL = "關於在河灣市新建三座步行橋的通知，自發布之日起施行。"


@pytest.mark.parametrize(
    ("text", "codec", "declared", "header"),
    [
        (SIMPLIFIED + "镕𠮷", "gb18030", "gb2312", ""),
        (SIMPLIFIED, "gbk", "", ""),
        (SIMPLIFIED, "gbk", "utf-8", ""),
        (SIMPLIFIED, "gbk", "gbk", "text/html; charset=ISO-8859-1"),
        (SIMPLIFIED, "gbk", "no-such-charset", ""),
        (SIMPLIFIED, "utf-8", "gb2312", "text/html; charset=gb2312"),
        (SIMPLIFIED, "utf-8-sig", "gbk", ""),
        (SIMPLIFIED, "utf-16", "", ""),
        (SIMPLIFIED, "utf-16-be", "", ""),
        (TRADITIONAL, "big5", "", ""),
        (TRADITIONAL, "big5", "gb2312", ""),
        ("新しい橋が完成しました。", "shift_jis", "Shift_JIS", ""),
        ("Мост открыт", "cp1251", "", "text/html; charset=windows-1251"),
        ("The café’s “naïve” façade", "cp1252", "iso-8859-1", ""),
    ],
)
def test_the_bytes_decide_the_charset(text, codec, declared, header):
    html = f'<meta charset="{declared}"><p>{text}</p>'
    assert decode(html.encode(codec), header) == html


@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_a_character_cut_in_half_spares_the_rest(codec):
    whole = f"<p>{SIMPLIFIED}</p>"
    data = b"<p>" + "摘要".encode(codec)[:-1] + b"</p>" + whole.encode(codec)
    assert decode(data, f"text/html; charset={codec}") == f"<p>摘\ufffd</p>{whole}"


def test_text_that_was_encoded_twice_is_mended():
    assert decode("It’s 河湾".encode().decode("latin-1").encode() + " café".encode()) == "It’s 河湾 café"


@given(st.binary(), st.sampled_from(["", "charset=gbk", "charset=big5", "charset=iso-2022-jp", "charset=hex"]))
def test_any_bytes_give_a_page(data, header):
    assert parsing.parse_html(decode(data, header)).tag == "html"


def test_what_lies_beyond_the_limit_is_left_out(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_TAGS", 11)
    assert parsing.parse_html("<p>a</p>" * 100).text_content() == "aaaaa"
