from shared.text.normalising import simplify


def test_the_radicals_that_pdfs_put_for_characters_are_read_as_those():
    assert simplify("\u2f2f程\u2f42件 居\u2ea0 \u2ed3江\u2ed8年 \u2ed1期") == "工程文件 居民 长江青年 长期"
