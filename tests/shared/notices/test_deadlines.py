import random
from datetime import date

import pytest

from shared.notices.deadlines import MAX_DEADLINES, moves
from shared.notices.facts import read_facts
from shared.notices.numbers import citations

PUBLISHED = date(2026, 9, 4)  # A Friday.


def deadlines(text, title="关于项目评审结果的公示", published=PUBLISHED):
    return read_facts(title, text, published).deadlines


def moments(*arguments, **options):
    found = deadlines(*arguments, **options)
    return ", ".join(f"{one.date}{one.time.strftime(' %H:%M') if one.time else ''}" for one in found).replace(
        "2026-", ""
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("请于9月15日前将材料报送我局。", "09-15"),
        ("请各单位于 2026 年 9 月 15 日（星期二）下午 5：30 前报送。", "09-15 17:30"),
        ("请于９月１５日１７时前反馈。", "09-15 17:00"),
        ("請於二〇二六年九月十五日前遞交申請。", "09-15"),
        ("材料须在9月15号下班前送达。", "09-15"),
        ("10月底前完成自查，次年1月10日前上报总结。", "10-31, 2027-01-10"),
        ("请于本月20日前确认，下月5日前缴费。", "09-20, 10-05"),
        ("请于9月15日（含）以前提交。", "09-15"),
        ("9月15日前未报送的，视为放弃。", "09-15"),
        ("申报截止时间为2026年9月30日24:00。", "09-30 23:59"),
        ("截止日期：2026-09-30 17:00", "09-30 17:00"),
        ("截止时间：2026.9.30", "09-30"),
        ("提交投标文件截止时间、开标时间：2026年09月25日 09点30分（北京时间）", "09-25 09:30"),
        ("四、响应文件提交\n截止时间：2026年9月25日9时30分00秒", "09-25 09:30"),
        ("报名截止到9月20日。", "09-20"),
        ("网上报名9月20日晚8点截止。", "09-20 20:00"),
        ("本次征集活动截止至2026年9月20日。", "09-20"),
        ("意见反馈时间截至10月8日。", "10-08"),
        ("最迟不得晚于9月28日。", "09-28"),
        ("公示期为2026年9月4日至9月10日。", "09-10"),
        ("公示时间：2026年9月4日—10日（5个工作日）", "09-10"),
        ("公示期自2026年9月4日起，至2026年9月10日止。", "09-10"),
        ("现予公示，时间从9月4日到9月10日。", "09-10"),
        ("公示期：2026.09.04-2026.09.10", "09-10"),
        ("公示时间：2026-09-04至2026-09-10", "09-10"),
        ("公示开始时间：2026-09-04 公示结束时间：2026-09-10", "09-10"),
        ("报名时间：9月7日9:00至9月11日17:00；考试时间：10月17日至18日。", "09-11 17:00"),
        ("报名时间：9月7日9:00-9月11日17:00", "09-11 17:00"),
        ("报名时间：9月7-11日", "09-11"),
        ("报名时间：12月20日至1月5日", "2027-01-05"),
        ("报名时间：2026年9月12日上午8:30—11:30，下午2:00—5:00。", "09-12 17:00"),
        ("（一）报名时间\n2026年9月7日至9月11日。", "09-11"),
        ("三、获取招标文件\n时间：2026年9月7日至2026年9月14日，每天上午9:00至12:00", "09-14"),
        ("申报时间：即日起至9月30日。", "09-30"),
        ("考生请于9月7日至9日登录系统打印准考证。", "09-09"),
        ("请于9月18日将纸质材料报送至办公室。", "09-18"),
        ("9月7日10:00—9月11日15:00，考生凭准考证登录系统。", "09-11 15:00"),
        ("即日起至9月30日，比赛面向全市中学生征稿。", "09-30"),
        ("9月7日至9月11日为网上申报阶段。", "09-11"),
        ("原定于9月15日截止的报名，现延长至9月30日。", "09-30"),
        ("投标截止时间由2026年9月15日9:00变更为2026年9月22日9:00。", "09-22 09:00"),
        ("原报名截止时间为9月15日，现调整为9月22日。", "09-22"),
        ("事项\t责任单位\t完成时限\n自查\t各区\t2026年9月30日\n总结\t市局\t2026年10月30日", "09-30, 10-30"),
        ("项目名称\t校服采购\n报名截止时间\t2026年9月30日", "09-30"),
        ("如有异议，请自发布之日起7日内向我局反映。", "09-11"),
        ("请在本公告发布之日起十五日内申报债权。", "09-19"),
        ("请于公示之日起5个工作日内提出。", "09-11"),
        ("自本通知印发之日起一个月内完成整改。", "10-04"),
        ("现予以公示，公示期为7天。", "09-11"),
        ("公示期：自即日起5个工作日。", "09-11"),
        ("本次公示期为五个工作日，自2026年9月7日起。", "09-11"),
        ("现将有关情况公示7天。", "09-11"),
        ("请于接到本通知之日起3日内回复。", "09-07"),
        ("系统将于9月30日24时关闭。", "09-30 23:59"),
        ("截稿日期：2026年10月10日", "10-10"),
        ("请于9.15前报送。", "09-15"),
        ("9月15日后不再受理申请。", "09-15"),
        ("材料报送时间：9月14日、15日。", "09-15"),
        ("请在9月15日至9月20日期间，通过平台完成注册。", "09-20"),
        ("选课时间 第一轮：9月7日-9月9日；第二轮：9月14日-9月16日", "09-09, 09-16"),
        ("缴费时间\n第一批：9月7日至9日\n第二批：9月14日至16日\n10月1日至7日", "09-09, 09-16"),
        ("请于10月中旬前报送。", "10-20"),
        ("10月上旬前完成申报。", "10-10"),
        ("请于10月下旬以前完成整改。", "10-31"),
        ("请于月底前报送。", "09-30"),
        ("各单位要在年底前完成整改。", "12-31"),
        ("2026年年底前完成自查并上报。", "12-31"),
        ("请于今年第三季度末前报送。", "09-30"),
        ("请于下周三（9月9日）17:00前反馈。", "09-09 17:00"),
        ("请于下周三下班前反馈。", "09-09"),
        ("请于9月15日晚间22:00前提交。", "09-15 22:00"),
        ("请于9月15前报送。", "09-15"),
        ("请于9/15前提交。", "09-15"),
        ("截止时间：9/15 17:00", "09-15 17:00"),
        ("报名时间：9.7-9.11", "09-11"),
        ("公示期：2026.9.4-9.10", "09-10"),
        ("自本通告发布之日起半个月内自行拆除。", "09-19"),
        ("请自2026年9月7日起10日内提出申请。", "09-16"),
        ("报名截止时间：周五（9月11日）中午12:00", "09-11 12:00"),
        ("9月20日为报名最后一天。", "09-20"),
        ("9月20日是申报截止日。", "09-20"),
        ("9月20日24时报名通道将自动关闭。", "09-20 23:59"),
        ("9月20日起不再受理申请。", "09-19"),
        ("报名日期：2026年9月12日", "09-12"),
        ("退补选时间：9月14日至9月18日", "09-18"),
        ("学院审核：9月14日至9月18日", "09-18"),
        ("集中征缴期为2026年9月1日至12月31日。", "12-31"),
        ("请各学院于9月18日交至行政楼201。", "09-18"),
        ("请于9月18日报学校科研处。", "09-18"),
        ("各学院9月15日前报送本单位的材料。", "09-15"),
        ("请各单位于11月前完成自查。", "10-31"),
        ("请于9月前报送。", "09-30"),
        ("请于10月内完成缴费。", "10-31"),
        ("请于明天下午5点前报送。", "09-05 17:00"),
        ("请于15日17:00前报送。", "09-15 17:00"),
        ("请于周五（9月11日）下班前报送。", "09-11"),
        ("如有异议，请于5个工作日内向我局反映。", "09-11"),
        ("请失主自本公告发布之日起一年内认领。", "2027-09-04"),
        ("递交的截止时间（投标截止时间，下同）为2026年9月25日9时30分。", "09-25 09:30"),
        ("10月20日截稿。", "10-20"),
        ("报名截止时间：20260920", "09-20"),
        ("各单位于9月20日将材料报送至办公室。", "09-20"),
        ("Bids will be received until 2:00 p.m., local time, on Monday, October 5, 2026.", "10-05 14:00"),
        ("Object within twenty-eight days from the date of this notice.", "10-02"),
        ("Representations must be made within 21 days beginning with the date of this notice.", "09-24"),
        ("Owners are required to remove their vehicles before 30 September 2026.", "09-30"),
        ("Registration: 7-11 September 2026", "09-11"),
        ("Deadline: 10/05/2026. Questions are due 9/25/2026.", "09-25, 10-05"),
        ("The comment period is extended from September 8, 2026, to October 8, 2026.", "10-08"),
        ("Close Date: Oct 05, 2026", "10-05"),
        ("RSVP by September 18.", "09-18"),
        ("October 5, 2026 is the deadline for applications.", "10-05"),
        ("Applications received after October 5, 2026 will not be considered.", "10-05"),
        ("Nominations must be postmarked prior to October 5, 2026.", "10-05"),
        ("Proposals are due by 5:00 PM (local time) Mon, Oct 5, 2026.", "10-05 17:00"),
        ("Submissions are accepted September 7-21, 2026.", "09-21"),
        ("Please submit your report by the end of October 2026.", "10-31"),
        ("Closing date 25.09.2026", "09-25"),
        ("Deadline: 25-Sep-2026", "09-25"),
        ("DEADLINE: OCTOBER 1, 2026", "10-01"),
        ("Comments are due by September 30, 2026.", "09-30"),
        ("Comments must be received on or before Oct. 5, 2026.", "10-05"),
        ("Submit your application by 5 p.m. ET on Friday, September 18.", "09-18 17:00"),
        ("The consultation closes at 11:59pm on 30 October 2026.", "10-30 23:59"),
        ("Closing date: 2nd October 2026, 17:00", "10-02 17:00"),
        ("Deadline\n2026-10-02", "10-02"),
        ("The deadline for proposals has been extended to January 15.", "2027-01-15"),
        ("Registration is open from September 7 to September 21, 2026.", "09-21"),
        ("Bids are due 09/25/2026.", "09-25"),
        ("Objections may be filed within 30 days of the date of this notice.", "10-04"),
    ],
)
def test_a_last_day_to_act_is_read(text, expected):
    assert moments(text, title="Public notice" if text.isascii() else "关于项目评审结果的公示") == expected


@pytest.mark.parametrize(
    "text",
    [
        "本办法自2026年10月1日起施行，有效期至2031年9月30日。",
        "截止2018年12月31日，全市共有企业3万家。",
        "截至2026年9月4日，已有300人报名。",
        "年龄计算截止日期为2026年9月30日。",
        "统计时间为2026年1月1日至2026年9月30日。",
        "35周岁以下（1991年9月30日以后出生），2026年9月30日前出生的不限。",
        "2026年12月31日前注册的企业适用本政策。",
        "会议定于9月15日至17日在河湾召开。",
        "请已报名的同志于9月15日至17日参加培训。",
        "9月15日至17日，已报名的同志参加培训。",
        "9月10日至9月12日暂停办理不动产登记业务。",
        "9月10日至12日系统升级维护。",
        "培训时间：9月15日—9月17日",
        "国庆节10月1日至7日放假。",
        "代表团将于9月15日前往河湾，9月20日前后返回。",
        "工程预计12月31日前完工。",
        "各区已于8月15日前完成自查。",
        "每年6月30日前报送年度报告。",
        "报名自9月15日起开始。",
        "请于9月31日前报送。",
        "应当自收到申请之日起10个工作日内作出决定。",
        "自中标通知书发出之日起30日内签订合同。",
        "本通知自发布之日起30日后施行。",
        "到2030年底，全市建成区绿地率达到40%。",
        "截至2026年底，全市将有企业3万家。",
        "截至9月底，已有300人报名。",
        "力争年底前建成通车。",
        "项目计划于年底前开工。",
        "去年年底前，各区完成了整改。",
        "每月底前报送进度。",
        "每年年底前报送总结。",
        "应当于当年年底前报送。",
        "每季度末前报送。",
        "应于次月底前申报。",
        "会议拟于10月中旬召开。",
        "10月中旬至11月上旬开展检查。",
        "每周五前报送。",
        "本公告发布之日起三年内不得申报。",
        "对处罚决定有异议，可在60日内申请复议。",
        "Residents must use the north gate until 5 October.",
        "该项目预计于11月前建成通车。",
        "应当在3个月内办结，在15日前通知当事人。",
        "The library is closed through October 5, and books may be returned at the drop box.",
        "Applicants will be notified by October 5.",
        "审核把关（9月上旬至10月上旬）",
        "2026年9月15日前报名的人员不需再报。",
        "2026年9月15日前获批的项目适用本办法。",
        "报名人数不得少于1/3，请核对。",
        "受理日期：2026年9月10日",
        "Fees will increase by October 5, 2026.",
        "This rule is effective October 1, 2026.",
        "The bridge will open by October 1, 2026.",
        "The meeting runs from September 7 to September 9.",
        "Comments were due by August 3, 2026.",
        "Bids are due 10/11/2026.",
    ],
)
def test_other_dates_are_no_deadlines(text):
    assert moments(text) == ""


def test_a_regulations_periods_run_from_no_day():
    assert moments("公示期为20日。利害关系人可以自公告之日起30日内提出异议。", title="河湾市登记管理办法") == ""
    assert moments("各单位应当在年底前报送。", title="河湾市登记管理办法") == ""


def test_the_year_comes_from_the_signature_before_the_day_of_posting():
    assert moments("请于1月10日前报送。\n河湾市财政局\n2024年12月20日") == "2025-01-10"


def test_without_any_date_no_year_is_guessed():
    assert moments("请于9月15日前报名，2026年9月20日前缴费。", published=None) == "09-20"


def test_a_deadline_keeps_its_sentence_and_says_when_it_was_counted():
    stated, counted = deadlines("现将名单公示。请于９月８日前核对；异议请自发布之日起7日内提出。")
    assert (stated.text, stated.counted, counted.counted) == ("请于９月８日前核对；", False, True)
    assert deadlines("各有关单位：\n请于9月8日前报送。")[0].text == "请于9月8日前报送。"
    (long,) = deadlines("材料，" * 200 + "请于9月8日前报送，" + "材料，" * 200)
    assert long.text[0] == long.text[-1] == "…"
    assert "请于9月8日前报送" in long.text


def test_a_revision_moves_the_deadline_of_the_same_words():
    before = deadlines("请于9月8日前报名。作品须在9月20日前寄送到组委会。请于10月9日前缴费。")
    after = deadlines("请于9月25日前报名。作品须在9月22日前寄送到组委会。请于10月9日前缴费。")
    assert [(old.date.day, new.date.day) for old, new in moves(before, after)] == [(8, 25), (20, 22)]


def test_any_text_is_read_without_failing():
    pieces = (  # noqa: SIM905
        "2026 9999 0 13 31 二〇二六 十 十十 两 廿 年 月 日 号 底 本 下 前 至 - ~ . / : 点 分 ( ) 〔 〕 第 "
        "请于 截止 公示期 有效期 起 施行 "
        "旬 中 季度 周 五 半 自发布之日起 个 内 工作日 局 关于 废止 ， 。 \n \t   by due May Feb pm 9月 5日 2026年 ² ٣"
    ).split(" ")
    chance = random.Random(14)
    for _ in range(1500):
        text = "".join(chance.choices(pieces, k=30))
        facts = read_facts("关于测试的通知", text, chance.choice([None, PUBLISHED, date.min, date.max]))
        assert len(facts.deadlines) <= MAX_DEADLINES
        assert all(one.end <= len(text) for one in citations(text))


def test_a_table_s_last_row_is_no_part_of_the_deadline_after_it():
    [found] = deadlines("序号\t项目\t单位\n1\t蓄水池\t东岸中学\n请于9月15日前报送材料。")
    assert found.text == "请于9月15日前报送材料。"
