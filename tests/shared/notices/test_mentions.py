import pytest

from shared.notices.mentions import mentioned_keys


@pytest.mark.parametrize(
    "text",
    [
        "根据财办会〔2020〕21号文件",
        "《通知》(财办会[2020]第021号)",
        "财政部财办会【2020】21",
        "财 办 会 〔2020〕\n21 号",
        "见财办会202021号",
        "各单位须遵守财办会〔2020〕21号",
    ],
)
def test_a_number_is_read_however_it_is_punctuated(text):
    assert "财办会202021" in mentioned_keys(text)


def test_the_end_of_a_series_is_not_a_series():
    assert mentioned_keys("河财预〔2023〕13号") == {"河财预202313"}
    assert "财预202313" not in mentioned_keys("现根据河财预〔2023〕13号")
