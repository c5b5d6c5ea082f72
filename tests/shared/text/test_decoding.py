import pytest

from shared.disarm.checks import check
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Withheld
from shared.text.decoding import decode_saved
from shared.text.garbling import is_mislabelled


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("word", ["镕喆", "办公室", "河湾", "密码", "财政", "局"])
@pytest.mark.parametrize(
    "form", ['format = 1\n[site]\nname = "{}"\n', "{}2026!", "name,location\n{},http://a.example\n"]
)
def test_one_chinese_word_is_enough_in_a_file_of_the_offices(form, word, codec):
    assert decode_saved(form.format(word).replace("\n", "\r\n").encode(codec)) == form.format(word)


@pytest.mark.parametrize("text", ["", "a+AGE-b", "~{ab~}", "a\x1b$Bxx\x1b(B", "x" * 300_000 + "河湾市"], ids=range(5))
def test_nothing_in_a_saved_file_is_taken_for_an_escape_or_left_unseen(text):
    assert decode_saved(text.encode("gbk")) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("關於在河灣市新建步行橋的通知".encode("big5"), "關於在河灣市新建步行橋的通知"),
        ("The café’s façade".encode("cp1252"), "The café’s façade"),
        ("关于在河湾市新建步行桥的通知".encode()[:-1], "关于在河湾市新建步行桥的通\ufffd"),
        ("新しい橋が完成しました。".encode("shift_jis"), "新しい橋が完成しました。"),
    ],
    ids=["big5", "cp1252", "utf-8 without its last byte", "shift_jis"],
)
def test_a_text_attachment_is_admitted_with_its_own_words(data, text):
    admitted = check(data, Disarming(), picture_only=False)
    assert (admitted.text, admitted.data) == (text, text.encode("utf-8-sig"))


def test_a_text_attachment_that_would_be_garbled_is_withheld():
    verdict = check("Мост открыт для движения с понедельника".encode("cp1251"), Disarming(), picture_only=False)
    assert isinstance(verdict, Withheld) and "encoding" in verdict.reason.en


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("“Café”… “José”— “Beyoncé”…", "cp1252"),
        ("Größe, Füße, „süß“, Grüße", "cp1252"),
        ("Það þýðir að þú þáðir", "cp1252"),
        ("Küçük öğrenci üçüncü ölçüyü düşünüyor", "cp1254"),
        ("It\ufffd\ufffd\ufffds the writer\ufffds own slip", "utf-8"),
    ],
)
def test_a_right_label_is_believed(text, codec):
    assert not is_mislabelled(f"<p>{text}</p>".encode(codec) * 20, codec)


@pytest.mark.parametrize("label", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("关于在河湾市新建步行桥的通知", "gbk"),
        ("關於在河灣市新建步行橋的通知", "big5"),
        ("Мост уже был для нас", "cp1251"),
    ],
)
def test_another_script_under_a_servers_default_label_is_noticed(text, codec, label):
    assert is_mislabelled(f"<p>{text}</p>".encode(codec), label)
