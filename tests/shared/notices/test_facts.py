from datetime import date

import pytest

from shared.notices.bylines import named_author, named_origin
from shared.notices.facts import is_notice, read_facts
from shared.notices.numbers import citations, number_key

TITLE, PUBLISHED = "关于做好步行桥养护工作的通知", date(2026, 3, 9)
BODY = "各有关单位：\n现将有关事项通知如下，请遵照执行。\n"


@pytest.mark.parametrize(
    ("ending", "issuers"),
    [
        ("特此通知。\n河湾市交通运输局\n2026年3月5日", "河湾市交通运输局"),
        ("河湾市财政局 河湾市教育局\n2026 年 3 月 5 日\n（此件公开发布）", "河湾市财政局 河湾市教育局"),
        (
            "附件：桥梁名单\n中共河湾市委办公室\n河湾市人民政府办公室（盖章）\n二〇二六年三月五日",
            "中共河湾市委办公室 河湾市人民政府办公室",
        ),
        ("财 政 部\n2026年3月5日", "财政部"),
        ("财 政 部　　教 育 部\n2026年3月5日", "财政部 教育部"),
        ("河湾大学教务处 2026-03-05", "河湾大学教务处"),
        ("河灣市教育局\n2026年3月5日", "河灣市教育局"),
        ("河湾市财政局\n2026年3月5日\n关于桥梁养护的意见\n请认真执行。\n省财政厅\n2026年1月8日", "河湾市财政局"),
        ("河湾市财政局河湾市教育局\n2026年3月5日", "河湾市财政局 河湾市教育局"),
        ("河湾大学普通话测试点\n2026年3月5日", "河湾大学普通话测试点"),
        ("研究生院 团委\n2026年3月5日", "研究生院 团委"),
        ("河湾市财政局\n（盖章）\n日期：2026年3月5日", "河湾市财政局"),
        ("河湾市教育局\n局长 某某\n2026年3月5日。", "河湾市教育局"),
        ("特此通知。 MBA教育中心 2026年3月5日", "MBA教育中心"),
        ("河湾市人力资源和\n社会保障局\n2026年3月5日", "河湾市人力资源和社会保障局"),
        ("河湾市防汛指挥部\n办公室\n2026年3月5日", "河湾市防汛指挥部办公室"),
        ("名单如下：\n河湾甲公司\n河湾乙公司\n河湾市财政局\n2026年3月5日", "河湾市财政局"),
        ("现通知如下：\n河湾市财政局\n2026年3月5日", "河湾市财政局"),
        ("河湾市气象台\n2026年3月5日16时30分发布", "河湾市气象台"),
        ("河湾市青少年宫\n2026年3月5日", "河湾市青少年宫"),
        ("附属第一医院 学生工作部（处）\n2026年3月5日", "附属第一医院 学生工作部（处）"),
        ("请遵照执行。 河湾市科学技术局 2026年3月5日", "河湾市科学技术局"),
        ("市长 某某\n2026年3月5日", ""),
    ],
)
def test_the_signature_gives_the_issuers_and_the_date_of_writing(ending, issuers):
    facts = read_facts(TITLE, BODY + ending, PUBLISHED)
    assert (facts.issuers, facts.written) == (tuple(issuers.split()), date(2026, 3, 5))


@pytest.mark.parametrize(
    "ending",
    [
        "考试时间：\n2026年3月20日",
        "河湾市体育馆\n2026年3月20日9时",
        "".join(f"河湾第{n}建筑公司\n2026年3月{n}日\n" for n in range(1, 6)) + "请核对。\n" * 9,
    ],
)
def test_a_date_under_a_label_or_in_a_table_is_no_signature(ending):
    facts = read_facts(TITLE, BODY + ending, PUBLISHED)
    assert (facts.issuers, facts.written) == ((), None)


@pytest.mark.parametrize(
    ("title", "issuers"),
    [
        ("财政部 税务总局关于延续优惠政策的公告", ("财政部", "税务总局")),
        ("河湾市人民政府办公室印发《养护办法》的通知", ("河湾市人民政府办公室",)),
        ("教育部等五部门关于加强管理的意见", ("教育部",)),
        ("转发省财政厅关于加强管理的通知", ()),
        ("河湾市财政局转发省财政厅关于做好决算的通知", ("河湾市财政局",)),
        ("河湾市教育局2026年公开招聘教师公告", ("河湾市教育局",)),
        ("【教务处】关于选课的通知", ("教务处",)),
        ("河湾市自然资源局国有建设用地使用权出让公告", ("河湾市自然资源局",)),
        ("河湾公园闭园公告", ()),
        ("市民关于建桥的意见", ()),
    ],
)
def test_the_headline_names_the_issuer_of_an_unsigned_notice(title, issuers):
    assert read_facts(title, BODY, PUBLISHED).issuers == issuers


@pytest.mark.parametrize(
    ("ending", "issuers"),
    [
        ("教务处\n3月5日", ("教务处",)),
        ("教务处\n2026年3月\n附件：名单", ("教务处",)),
        ("名单如下：\n河湾第一医院\n河湾第二医院\n河湾第三医院", ()),
    ],
)
def test_a_signature_needs_no_whole_date_but_a_list_is_none(ending, issuers):
    assert read_facts(TITLE, BODY + ending, PUBLISHED).issuers == issuers


@pytest.mark.parametrize(
    "catalogue",
    [
        "索 引 号：\n0123-4/2026-007\n发文机关：\n河湾市财政局\n"
        "成文日期：\n2026年03月05日\n文 号：\n河财预[2026]13号\n",
        "索引号 0123-4/2026-007 类别\n发文机关 河湾市财政局 成文日期 2026-03-05\n发文字号 河财预〔2026〕13号\n",
        "索引号：0123-4/2026-007 发布机构：河湾市财政局 发文日期：2026.3.5 文号：河财预【2026】13号\n",
    ],
)
def test_the_catalogue_table_is_read(catalogue):
    facts = read_facts(TITLE, catalogue + BODY, PUBLISHED)
    assert (facts.index_number, facts.issuers) == ("0123-4/2026-007", ("河湾市财政局",))
    assert (facts.written, facts.document_number) == (date(2026, 3, 5), "河财预〔2026〕13号")


def test_empty_cells_of_the_catalogue_give_nothing():
    facts = read_facts(TITLE, "索引号：\n发文机关：\n发布机构：\n成文日期：\n发布日期：2026-03-09\n" + BODY, PUBLISHED)
    assert (facts.index_number, facts.issuers, facts.written) == ("", (), None)


@pytest.mark.parametrize(
    ("text", "effective", "lapses"),
    [
        ("本办法自2026年4月1日起施行，有效期5年。", "2026-04-01", "2031-03-31"),
        ("本通知自印发之日起执行。", "None", "None"),
        ("本政策于4月1至5日试行。", "2026-04-01", "2026-04-05"),
        ("本通知自发布之日起执行，有效期至2027年12月31日。", "2026-03-09", "2027-12-31"),
        ("本政策执行期限为2026年1月1日至2028年12月31日。", "2026-01-01", "2028-12-31"),
        ("本规定自2026年5月1日起施行。2019年1月1日起施行的《旧规定》同时废止。", "2026-05-01", "None"),
        ("本办法自发布之日起30日后施行，有效期五年。", "2026-04-08", "2031-04-07"),
        ("本办法自2026年4月1日起施行，2028年3月31日失效。", "2026-04-01", "2028-03-31"),
        ("本办法自2026年4月1日起施行，原办法于2026年3月31日失效。", "2026-04-01", "None"),
        ("本通告自2027年1月1日起失效。", "None", "2026-12-31"),
        ("《桥梁法》已于2020年1月1日起施行。许可证有效期3年。", "None", "None"),
    ],
)
def test_the_days_in_force_are_read(text, effective, lapses):
    facts = read_facts(TITLE, text, PUBLISHED)
    assert (str(facts.effective), str(facts.lapses)) == (effective, lapses)


def test_an_english_notice_has_its_agency_and_day_of_effect():
    facts = read_facts("Bridge tolls", "AGENCY: Harbour Authority.\nThis rule is effective April 1, 2026.", PUBLISHED)
    assert (facts.issuers, facts.effective) == (("Harbour Authority",), date(2026, 4, 1))


@pytest.mark.parametrize(
    ("title", "text", "number"),
    [
        ("Circular No. 12/2026", "Date: 5 March 2026\nFrom: Harbour Board\nTolls will rise.", "Circular No. 12/2026"),
        ("Public notice", "Ref: HB/12/2026\nThe road will close.\nHarbour Board\n5 March 2026", "HB/12/2026"),
    ],
)
def test_an_english_notice_has_its_signature_and_number(title, text, number):
    facts = read_facts(title, text, PUBLISHED)
    assert (facts.issuers, facts.written, facts.document_number) == (("Harbour Board",), date(2026, 3, 5), number)


@pytest.mark.parametrize(
    ("title", "line", "number"),
    [
        (TITLE, "HWCR-2026-0010001 河政发<2026>12号", "河政发〔2026〕12号"),
        (TITLE, "河市监处罚〔2026〕1-12号", "河市监处罚〔2026〕1-12号"),
        (TITLE, "2026年第12号", "2026年第12号"),
        ("河湾市财政局公告2026年第12号", "", "河湾市财政局公告2026年第12号"),
        ("河湾市养护办法（市政府令第12号）", "", "市政府令第12号"),
        ("关于转发河财〔2026〕12号文件的通知", "", ""),
    ],
)
def test_a_number_stands_on_a_line_or_in_the_headline(title, line, number):
    assert read_facts(title, f"{line}\n{BODY}", PUBLISHED).document_number == number


def test_news_on_a_bodys_site_is_no_notice():
    facts = read_facts("步行桥通行", "发布机构：河湾市交通运输局\n新办法自2026年4月1日起施行。", PUBLISHED)
    assert (facts.issuers, facts.effective, is_notice("步行桥通行", facts)) == (("河湾市交通运输局",), None, False)


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "财办会〔2020〕21号",
            "财办会202021号",
            "财办会 [2020] 第 021 号",
            "財辦會（２０２０）２１號",
            "财办会【2020】21",
        ),
        ("农农(农药)〔2017〕20号", "农农（农药）[2017]20号", "农农农药201720号"),
        ("中华人民共和国国务院令第746号", "国务院令 第746号", "国务院令（第746号）"),
    ],
)
def test_a_number_has_one_normal_form(spellings):
    assert len(set(map(number_key, spellings))) == 1
    assert number_key(spellings[0]) != number_key(spellings[0].replace("号", "1号"))


@pytest.mark.parametrize(
    ("text", "repealed"),
    [
        ("《甲办法》（河政发〔2020〕1号）同时废止。", [True]),
        ("原河政发[2020]1号文件自即日起停止执行。", [True]),
        ("根据《甲》（河政发〔2020〕1号），决定废止《乙》（河政发〔2020〕2号）。", [False, True]),
        ("《甲》（河政发〔2020〕1号）、《乙》（河政发〔2020〕2号）同时废止。", [True, True]),
        ("《甲》（河政发〔2020〕1号）继续执行，《乙》（河政发〔2020〕2号）同时废止。", [False, True]),
        ("按照《甲》（河政发〔2020〕1号）要求，我局清理并废止了一批文件。", [False]),
        ("详见《关于废止部分文件的通知》（河政发〔2020〕1号）。", [False]),
        ("《甲》（河政发〔2020〕1号）第三条同时废止。", [False]),
        (
            "决定废止以下文件：\n一、《甲》（河政发〔2020〕1号）\n二、《乙》（河政发〔2020〕2号）\n另见河政发〔2020〕3号。",
            [True, True, False],
        ),
    ],
)
def test_a_citation_knows_whether_it_repeals(text, repealed):
    found = list(citations(text))
    assert [one.repeals for one in found] == repealed
    assert "河政发20201" in [key for _, key in found[0].readings]


def test_a_number_with_a_longer_prefix_is_another_number():
    (found,) = citations("请按照苏财购〔2019〕25号文件执行。")
    assert [key for _, key in found.readings] == ["请按照苏财购201925", "苏财购201925"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("张三、李四", "张三、李四"),
        ("本报记者 张三", "张三"),
        ("desk@news.example (Pat Doe)", "Pat Doe"),
        ("Pat Doe, who has covered the harbour since the first bridge was built", "Pat Doe"),
        ("为进一步做好全市步行桥的养护工作现将有关事项通知如下", ""),
        ("发布时间：2026-03-05 点击量：12", ""),
        ("admin", ""),
    ],
)
def test_an_author_is_a_name(given, name):
    assert named_author(given) == name


def test_an_origin_that_names_nobody_is_dropped():
    given = ("本网", "本站原创", "www.hewan.example", "未知", "本溪日报", "Harbour Post")
    assert list(filter(named_origin, given)) == ["本溪日报", "Harbour Post"]


@pytest.mark.parametrize(
    ("text", "repeals"),
    [
        ("原{}文件自行作废。", True),
        ("{}文自本通知印发之日起不再适用。", True),
        ("《甲办法》（{}）同时停止施行。", True),
        ("《甲办法》（{}）中有关补贴的规定同时废止。", False),
        ("《甲办法》（{}）的附件2同时废止。", False),
        ("建议废止《甲办法》（{}）。", False),
        ("决定废止和修改下列文件：\n一、对《甲办法》（{}）作如下修改", False),
    ],
)
def test_only_the_end_of_a_whole_document_is_a_repeal(text, repeals):
    assert [one.repeals for one in citations(text.format("河政发〔2017〕3号"))] == [repeals]
