from shared.text.normalising import simplify


def test_the_radicals_that_pdfs_put_for_characters_are_read_as_those():
    assert simplify("\u2f2f程\u2f42件 居\u2ea0 \u2ed3江\u2ed8年 \u2ed1期") == "工程文件 居民 长江青年 长期"


def test_other_shapes_of_a_character_are_read_as_the_standard_one():
    assert simplify("砲擊 屋簷 \u2fad年 葛\U000e0100城 证劵") == "炮击 屋檐 青年 葛城 证券"


def test_a_circle_is_a_zero_only_among_numerals():
    assert simplify("二○○八年 二◯二○年 ○请打勾") == "二〇〇八年 二〇二〇年 ○请打勾"
