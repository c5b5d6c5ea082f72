from contextlib import suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.fetching.errors import WrongCharset
from extranet_agent.fetching.response import Response, download_name
from extranet_agent.html import parsing

SIMPLIFIED = "关于在河湾市新建三座步行桥的通知，自发布之日起施行。"
TRADITIONAL = "關於在河灣市新建三座步行橋的通知，自發布之日起施行。"


def served(data, label="", charset=""):
    headers = httpx.Headers({"content-type": f"text/html; charset={label}" if label else "text/html"})
    return Response("http://news.example/a", 200, headers, data, charset)


@pytest.mark.parametrize(
    ("text", "codec", "declared", "label"),
    [
        (SIMPLIFIED + "镕𠮷", "gb18030", "gb2312", ""),
        (SIMPLIFIED, "gbk", "", ""),
        (SIMPLIFIED, "gbk", "no-such-charset", ""),
        (SIMPLIFIED, "utf-8", "gb2312", "utf-8"),
        (SIMPLIFIED, "utf-8-sig", "gbk", ""),
        (SIMPLIFIED, "utf-16", "", ""),
        (TRADITIONAL, "big5", "", ""),
        ("新しい橋が完成しました。", "shift_jis", "Shift_JIS", ""),
        ("Мост открыт", "cp1251", "", "windows-1251"),
        ("The café’s “naïve” façade », informação, ação, »»» ———", "cp1252", "iso-8859-1", ""),
        ("It\ufffds what they\ufffdd said, and we\ufffdre glad \ue001\ue002\ue003", "utf-8", "", "utf-8"),
    ],
)
def test_a_page_reads_as_in_a_browser(text, codec, declared, label):
    html = f'<meta charset="{declared}"><p>{text}</p>'
    assert served(html.encode(codec), label).text == html


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        (SIMPLIFIED, "gbk", "utf-8"),
        (SIMPLIFIED, "gbk", "iso-8859-1"),
        (SIMPLIFIED, "gbk", "big5"),
        (SIMPLIFIED, "utf-8", "gb2312"),
        (SIMPLIFIED, "utf-8", "iso-8859-1"),
        (TRADITIONAL, "big5", "gb2312"),
        (TRADITIONAL, "big5", "iso-8859-1"),
        ("The café’s “naïve” façade", "cp1252", "utf-8"),
        ("The café’s façade", "utf-8", "iso-8859-1"),
    ],
)
def test_a_wrong_label_is_refused_until_the_source_names_the_charset(text, codec, label):
    html = f"<p>{text}</p>"
    with pytest.raises(WrongCharset, match="charset"):
        _ = served(html.encode(codec), label).text
    assert served(html.encode(codec), label, charset=codec).text == html


def test_a_sources_charset_spares_a_page_whose_label_is_right():
    assert served(SIMPLIFIED.encode(), "utf-8", charset="gbk").text == SIMPLIFIED


@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_a_character_cut_in_half_is_no_wrong_label(codec):
    whole = f"<p>{SIMPLIFIED}</p>"
    data = b"<p>" + "摘要".encode(codec)[:-1] + b"</p>" + whole.encode(codec)
    assert served(data * 20, codec).text == f"<p>摘\ufffd</p>{whole}" * 20


def test_a_script_in_another_encoding_is_no_wrong_label():
    assert served(f"<script>// {SIMPLIFIED}</script><p>Open".encode("gbk"), "utf-8").text.endswith("<p>Open")


def test_text_that_was_encoded_twice_is_mended():
    data = "It’s 河湾".encode().decode("latin-1").encode() + " café".encode()
    assert parsing.parse_html(served(data, "utf-8").text).text_content() == "It’s 河湾 café"


@given(
    st.binary(), st.sampled_from(["", "gbk", "big5", "iso-2022-jp", "hex", "utf-16", "hz-gb-2312", "x-user-defined"])
)
def test_any_bytes_give_a_page_or_the_cause(data, label):
    with suppress(WrongCharset):
        assert parsing.parse_html(served(data, label).text).tag == "html"


def test_a_page_beyond_the_limit_loses_its_middle(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_TAGS", 20)
    root = parsing.parse_html("<p>a</p>" * 100 + "<p>y</p><p>z</p>")
    assert root.text_content() == "a" * 8 + "z" and root.get(parsing.CUT) is not None


@pytest.mark.parametrize(
    "disposition",
    [
        b"attachment; filename=a.pdf; filename*=UTF-8''%E5%90%8D%E5%8D%95.pdf",
        b"attachment; filename*=GBK''%C3%FB%B5%A5.pdf; filename=a.pdf",
        b'attachment; FileName="=?UTF-8?B?5ZCN5Y2VLnBkZg==?="',
        b"filename=%E5%90%8D%E5%8D%95.pdf",
    ],
)
def test_the_fullest_name_in_the_header_counts(disposition):
    assert download_name(disposition, "https://news.example/get") == "名单.pdf"


@pytest.mark.parametrize("parameter", [b"filename*=", b"filename=UTF-8''"])
def test_a_name_whose_charset_is_misplaced_is_read(parameter):
    assert download_name(b"attachment; " + parameter + b"%E5%90%8D%E5%8D%95.pdf", "") == "名单.pdf"
