"""Which pairs are one story."""

import opencc
import pytest

from extranet_agent.store.stories import group
from shared.duplicates.fingerprints.body import Body
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document
from shared.duplicates.verifier import Copy, verify
from shared.text.segmenting import words
from tests.support.notices import PORT, RAIL, notice, without

REPRINTS = {
    "identical": (RAIL, RAIL),
    "last paragraph cut": (RAIL, without(RAIL, 3)),
    "middle paragraph cut": (PORT, without(PORT, 1)),
    "cut, with a line of the site's own": (RAIL, without(RAIL, 3) + "\n看完别忘了告诉身边的朋友"),
    "Traditional": (RAIL, opencc.OpenCC("s2t").convert(RAIL)),
    "Hong Kong": (RAIL, opencc.OpenCC("s2hk").convert(RAIL)),
    "Taiwan": (RAIL, opencc.OpenCC("s2twp").convert(RAIL)),
    "full-width figures": (RAIL, RAIL.replace("32.5", "３２．５").replace("12%", "１２％")),
    "watermark": (RAIL, RAIL.replace("运营", "运\u200b营")),
    "figure in words": (RAIL, RAIL.replace("24座", "二十四座")),
    "two sites' credits": (f"来源：晚报 09:15\n{RAIL}\n责任编辑：甲", f"晨报讯（记者 乙）{RAIL}\n阅读 3051 点赞 12"),
    "English credits": (f"By Ann Roe\n{PORT}\n© 2026 The Post", f"{PORT}\n(Reporting by Jo Doe; Editing by Al Poe)"),
    "Chinese synonyms": (RAIL, RAIL.replace("表示", "称").replace("发布", "公布").replace("今天", "今日")),
    "English synonyms": (PORT, PORT.replace("said", "stated").replace("company", "firm").replace("percent", "pct")),
    "typing slips": (PORT, PORT.replace("channel", "chanel").replace("March", "Marc")),
    "reworded beside a cut": (PORT, without(PORT, 1).replace("grain.", "grains.")),
    "contractions": (PORT.replace("1,250,000", "2 billion"), PORT.replace("1,250,000", "2 bn")),
    "separators": (PORT, PORT.replace("1,250,000", "1250000").replace("4.2 percent", "4.20%")),
}
LOOK_ALIKES = {
    "figure": (RAIL, RAIL.replace("32.5", "35.2"), "figure or date"),
    "date": (RAIL, RAIL.replace("18日", "19日"), "figure or date"),
    "Chinese numeral": (RAIL, RAIL.replace("七号线", "八号线"), "figure or date"),
    "month": (PORT, PORT.replace("March", "April"), "figure or date"),
    "weekday": (PORT, PORT.replace("Tuesday", "Friday"), "figure or date"),
    "score": (PORT.replace("4.2", "3:1"), PORT.replace("4.2", "31"), "figure or date"),
    "one and none": (f"{PORT} Of them, one objected.", f"{PORT} Of them, none objected.", "figure or date"),
    "sign": (PORT, PORT.replace("4.2", "-4.2"), "figure or date"),
    "eight and eighty": (PORT.replace("4.2", "eight"), PORT.replace("4.2", "eighty"), "figure or date"),
    "signature's date": (f"{RAIL}\n2026年3月1日", f"{RAIL}\n2026年4月2日", "figure or date"),
    "dateline's date": (f"晚报3月1日电 {RAIL}", f"晚报3月2日电 {RAIL}", "figure or date"),
    "reporter's last sentence": (f"{RAIL}\n记者获悉，3人受伤。", f"{RAIL}\n记者获悉，5人受伤。", "figure or date"),
    "figure in a cut copy": (RAIL, without(RAIL, 3).replace("24座", "25座"), "figure or date"),
    "place": (PORT, PORT.replace("Eastmere", "Westhaven"), "name or place"),
    "Iran and Iraq": (PORT.replace("Eastmere", "Iran"), PORT.replace("Eastmere", "Iraq"), "name or place"),
    "Chinese place": (f"宜昌{RAIL}", f"襄阳{RAIL}", "name or place"),
    "rose and fell": (PORT, PORT.replace("rose", "fell"), "opposite"),
    "增长 and 下降": (RAIL, RAIL.replace("增长", "下降"), "opposite"),
    "warning colour": (f"{RAIL}目前为橙色预警。", f"{RAIL}目前为红色预警。", "opposite"),
    "negation": (PORT, PORT.replace("is complete", "is not complete"), "opposite"),
    "Chinese negation": (RAIL, RAIL.replace("均配备", "均未配备"), "opposite"),
    "subject": (PORT, PORT.replace("grain", "timber"), "subject"),
    "added clause": (
        PORT,
        PORT.replace("winter.", "winter, unless the cranes ordered from abroad fail tests."),
        "subject",
    ),
    "excerpt": (PORT, without(PORT, 1, 2, 3) + " It thanked the staff.", "as long"),
    "unit": (RAIL, RAIL.replace("32.5公里", "32.5英里"), "公里"),
    "unit a character apart": (RAIL.replace("公里", "米"), RAIL.replace("公里", "厘米"), ""),
    "unit a letter apart": (PORT.replace("tonnes", "kg"), PORT.replace("tonnes", "g"), "subject"),
    "unit on the figure": (PORT.replace("March", "9am"), PORT.replace("March", "9pm"), "figure or date"),
    "bound on a figure": (PORT, PORT.replace("1,250,000", "over 1,250,000"), "figure or date"),
    "Roman numeral": (PORT.replace("March", "phase XVII"), PORT.replace("March", "phase XVIII"), "figure or date"),
    "from and until": (PORT.replace("in March", "from March"), PORT.replace("in March", "until March"), "opposite"),
    "must and may": (PORT.replace("will call", "must call"), PORT.replace("will call", "may call"), "opposite"),
    "done and planned": (RAIL, RAIL.replace("将同步", "已同步"), "opposite"),
    "short name": (PORT.replace("Eastmere", "Mill Road"), PORT.replace("Eastmere", "Mills Road"), "name or place"),
    "district": (f"长安区{RAIL}", f"长安新区{RAIL}", "name or place"),
    "utility": (f"{RAIL}其间暂停供水。", f"{RAIL}其间暂停供电。", "opposite"),
    "verb": (PORT, PORT.replace("welcomed", "doubted"), "subject"),
    "Chinese verb": (RAIL, RAIL.replace("调整", "取消"), "subject"),
    "longer list": (PORT, PORT.replace("grain", "grain and timber"), "subject"),
    "other last sentence": (f"{PORT}\nWater will be handed out.", f"{PORT}\nSchools stay open as usual.", ""),
    "other signature": (f"{RAIL}\n东城区和平街道办事处综合服务中心", f"{RAIL}\n西湖县水利工程建设管理有限公司", ""),
    "other streets": (f"{PORT}\nStreets: Oak Avenue, Elm Close", f"{PORT}\nIt covers the estate on Dock Lane", ""),
    "correction": (RAIL, f"{RAIL}\n更正：开通时间改为3月28日。", "corrects"),
    "cancellation": (PORT, f"The opening has been cancelled.\n{PORT}", "corrects"),
    "verdict like a credit": (f"{RAIL}\n审核：通过", f"{RAIL}\n审核：不通过", ""),
    "statement like a credit": (f"{RAIL}\n声明：从未授权收费。", f"{RAIL}\n声明：已经授权收费。", ""),
    "cause like a credit": (f"{PORT}\nSource: raw milk", f"{PORT}\nSource: lettuce", ""),
    "deadline like a byline": (f"By Friday 300 must apply\n{PORT}", f"By Monday 500 must apply\n{PORT}", "figure"),
    "unrelated": (PORT, RAIL, "share only"),
}


def is_one_story(*texts, titles=None, **settings):
    titles = titles or [""] * len(texts)
    documents = [Document(str(number), *pair) for number, pair in enumerate(zip(titles, texts, strict=True))]
    return len({placed.story for placed in group(documents, Duplicates(**settings))}) == 1


def verdict(one, other, titles=("", "")):
    copies = (Copy(title, Body(text).lines, words) for title, text in zip(titles, (one, other), strict=True))
    return verify(*copies, Duplicates())


@pytest.mark.parametrize(("one", "other"), REPRINTS.values(), ids=REPRINTS)
def test_reprint_joins(one, other):
    assert verdict(other, one).same, verdict(other, one).reason.en
    assert is_one_story(one, other)


@pytest.mark.parametrize(("one", "other", "why"), LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alike_stays_apart(one, other, why):
    for found in (verdict(one, other), verdict(other, one)):
        assert not found.same
        assert why in found.reason.en


TRAINING = """为做好今年的安全生产工作，提高企业负责人的管理水平，市应急管理局决定举办安全生产专题培训班。
培训内容包括法律法规、风险辨识、隐患排查和事故案例分析，由省内专家集中授课，并安排现场教学。
各单位选派一名分管负责人参加，培训结束后统一组织考核，合格者发给结业证书。"""
NOTICE_TITLES = ("关于举办安全生产培训班的通知", "安全生产培训班来了")


def with_line(text, line):
    """At the start, within a paragraph, between two, on the last line, and after it with and without a full stop."""
    first, rest = text.split("\n", 1)
    stop = "." if line.isascii() else "。"
    yield from (f"{line}{stop}\n{text}", f"{first} {line}{stop}\n{rest}", f"{first}\n{line}{stop}\n{rest}")
    yield from (f"{text} {line}{stop}", f"{text}\n{line}{stop}", f"{text}\n{line}")


@pytest.mark.parametrize(
    ("text", "titles", "line"),
    [
        (TRAINING, NOTICE_TITLES, "会议地点改在市民中心二楼报告厅"),
        (TRAINING, NOTICE_TITLES, "本通知不适用于民营企业"),
        (TRAINING, NOTICE_TITLES, "食宿费用自理"),
        (TRAINING, NOTICE_TITLES, "免费"),
        (TRAINING, NOTICE_TITLES, "（限报三十人）"),
        (TRAINING, NOTICE_TITLES, "联系人：王老师"),
        (TRAINING, NOTICE_TITLES, "报名请到市政务服务中心"),
        (TRAINING, NOTICE_TITLES, "报名表可在本网站下载后交到办公室"),
        (TRAINING, NOTICE_TITLES, "请关注市应急管理局公众号进行报名"),
        (f"各有关单位：\n{TRAINING}", ("", ""), "学员自带安全帽"),
        (RAIL, ("", ""), "开通仪式改在滨江站举行"),
        (RAIL, ("", ""), "优惠票价不适用于机场段"),
        (PORT, ("", ""), "The discount does not apply to private hauliers"),
        (PORT, ("Notice to hauliers", ""), "Parking is free for visitors"),
    ],
)
def test_a_sentence_of_substance_keeps_them_apart(text, titles, line):
    for longer in with_line(text, line):
        assert not verdict(text, longer, titles).same, longer
        assert not verdict(longer, text, titles).same, longer


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Eastmere", "Eastmer", True),
        ("congested", "jammed", True),
        ("Eastmere", "Westhaven", False),
        ("rose", "fell", False),
    ],
)
def test_a_retyped_report_gets_the_benefit_of_one_doubt_and_a_notice_does_not(old, new, same):
    retyped = PORT.replace("said", "stated").replace("channel", "chanel").replace(old, new)
    assert verdict(PORT, retyped).same is same
    assert not verdict(PORT, PORT.replace(old, new)).same
    assert not verdict(PORT, retyped, ("Port notice", "Port notice")).same


def test_a_word_added_to_a_notice_keeps_it_apart():
    assert not verdict(TRAINING, TRAINING.replace("合格者", "基本合格者"), NOTICE_TITLES).same


@pytest.mark.parametrize(
    "copy",
    [
        f"来源：市应急管理局\n{TRAINING}\n责任编辑：甲",
        f"{TRAINING}\n扫一扫在手机打开当前页\n【打印本页】【关闭窗口】",
        f"{TRAINING}\n建议使用最新版浏览器访问。\n网站标识码：3300000001",
        f"{TRAINING}\n看完别忘了告诉身边的朋友",
        f"{TRAINING}\n特此通知。\n市应急管理局\n2026年3月1日",
        f"{NOTICE_TITLES[0]}\n应急〔2026〕5号\n{TRAINING}",
        opencc.OpenCC("s2twp").convert(f"发布时间：09:15 字号：大 中 小\n{TRAINING}"),
    ],
)
def test_a_notice_still_folds_under_credits_and_boilerplate(copy):
    assert is_one_story(TRAINING, copy, titles=NOTICE_TITLES)


@pytest.mark.parametrize(
    ("text", "titles", "same"),
    [
        (RAIL, ("地铁七号线即将开通", "好消息！城北到滨江更快了"), True),
        (RAIL, ("地铁七号线即将开通", "地铁七号线即将开通_晚报网"), True),
        (RAIL, ("地铁七号线即将开通", "最新！地铁七号线3月18日开通"), True),
        (PORT, ("Eastmere port traffic rises", "Update: The Eastmere port authority said traffic rose"), True),
        (RAIL, ("轨道交通运营公告第51期", "轨道交通运营公告第52期"), False),
        (PORT, ("Port traffic report for Oslo", "Port traffic report for Genoa"), False),
        (PORT, ("Minister resigns over budget", "Storm closes mountain schools"), False),
    ],
)
def test_headline_counts_only_for_what_the_body_lacks(text, titles, same):
    assert verdict(text, text, titles).same is same


def test_short_text_joins_only_when_title_and_body_are_identical():
    short = "因设备检修，市图书馆本周六上午闭馆半天，下午两点恢复开放，请读者合理安排时间。"
    assert is_one_story(short, short, titles=["闭馆通知"] * 2)
    assert not is_one_story(short, short, titles=["闭馆通知", "少儿馆闭馆通知"])
    assert not is_one_story(short, short.replace("请读者", "请"), titles=["闭馆通知"] * 2)


@pytest.mark.parametrize("text", ["", "详见附件。", "See the attachment.", "……", "2026"])
def test_nearly_empty_texts_never_join(text):
    assert not is_one_story(text, text, titles=["通知"] * 2)


def test_very_long_texts_that_differ_at_the_end_stay_apart():
    body = (PORT + "\n") * 500
    assert not verdict(body + "The total is 5.", body + "The total is 6.").same


def test_stories_do_not_grow_by_a_chain():
    longest = f"{PORT}\n" + " ".join(f"Berth {name} takes ferries and has a crane of its own." for name in "ABCDEFGH")
    documents = [Document("long", "", longest), Document("middle", "", PORT), Document("short", "", without(PORT, 3))]
    assert verdict(PORT, without(PORT, 3)).same
    assert [placed.story for placed in group(documents, Duplicates(length_ratio=0.44))] == ["long", "long", "short"]


def test_reprint_finds_its_own_notice_among_hundreds_from_one_template():
    notices = list(map(notice, range(300)))
    reprints = [Document(f"copy-{old.item}", "", old.text.replace("约", "大约")) for old in notices[::50]]
    stories = [placed.story for placed in group(notices + reprints, Duplicates())]
    assert stories == [old.item for old in notices + notices[::50]]


def test_papers_rule_merges_on_keywords_alone_and_says_so():
    first, second, third = group([notice(1), notice(2), Document("rail", "", RAIL)], Duplicates(mode="paper"))
    assert (first.story, second.story, third.story) == ("notice-1", "notice-1", "rail")
    assert "not compared" in second.reason.en
