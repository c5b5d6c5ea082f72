from hypothesis import given
from hypothesis import strategies as st

from intranet_sync.library.models import Revision
from intranet_sync.library.reading.differences import compare

MARKS = {"same": "{}", "added": "[+{}]", "removed": "[-{}]"}


def changes(before, after, titles=("题", "题")):
    bodies = ("".join(f"<p>{line}</p>" for line in lines) for lines in (before, after))
    return compare(*(Revision(title=title, html=html) for title, html in zip(titles, bodies, strict=True)))


def marked(paragraphs):
    return ["".join(MARKS[change.kind].format(change.text) for change in paragraph) for paragraph in paragraphs]


def test_a_changed_figure_or_word_is_marked_whole():
    found = changes(["增长5.2%。", "不变。", "Rates rose today."], ["增长5.8%。", "不变。", "Rates fell today."])
    assert marked(found) == ["题", "增长[-5.2][+5.8]%。", "不变。", "Rates [-rose][+fell] today."]


def test_titles_and_whole_paragraphs_are_compared():
    found = changes(["甲段", "乙段"], ["乙段", "丙段"], ("暴雨橙色预警", "暴雨红色预警"))
    assert marked(found) == ["暴雨[-橙][+红]色预警", "[-甲段]", "乙段", "[+丙段]"]


def test_a_passage_too_long_to_match_is_shown_as_replaced():
    assert marked(changes(["甲乙" * 9000], ["乙甲" * 9000]))[1:] == [f"[-{'甲乙' * 9000}]", f"[+{'乙甲' * 9000}]"]


@given(*[st.lists(st.text("甲乙ab1.", min_size=1, max_size=8), max_size=5)] * 2)
def test_both_texts_can_be_read_from_the_changes(before, after):
    found = [change for paragraph in changes(before, after)[1:] for change in paragraph]
    assert "".join(change.text for change in found if change.kind != "added") == "".join(before)
    assert "".join(change.text for change in found if change.kind != "removed") == "".join(after)
